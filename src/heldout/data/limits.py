"""The largest table that is taken on."""

from heldout.errors import HeldoutError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 1_000


def refuse_oversize(rows: int, columns: int) -> None:
    """Readers call this as they go, so that a file far too large is never held whole."""
    for count, limit, noun, remedy in (
        (columns, MAX_COLUMNS, "columns", "Filter the columns first, without using the target."),
        (rows, MAX_ROWS, "rows", "Use a random sample of the rows, or of the groups."),
        (rows * columns, MAX_CELLS, "cells", "Use a random sample of the rows, or fewer columns."),
    ):
        if count > limit:
            raise HeldoutError(f"The table has more than the limit of {limit:,} {noun}.", remedy)
