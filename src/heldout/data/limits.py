"""The largest table that is taken on."""

from pathlib import Path

import pyarrow as pa

from heldout.errors import HeldoutError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 1_000
MAX_LINES = 10_000_000
MAX_LINE_BYTES = 16_000_000
# A compressed file may expand to this many bytes, or by this factor if that is more.
MAX_EXPANDED_BYTES, MAX_EXPANSION = 250_000_000, 100


def refuse_oversize(rows: int, columns: int) -> None:
    """Readers call this as they go, so that a file far too large is never held whole."""
    for count, limit, noun, remedy in (
        (columns, MAX_COLUMNS, "columns", "Filter the columns first, without using the target."),
        (rows, MAX_ROWS, "rows", "Use a random sample of the rows, or of the groups."),
        (rows * columns, MAX_CELLS, "cells", "Use a random sample of the rows, or fewer columns."),
    ):
        if count > limit:
            raise HeldoutError(f"The table has more than the limit of {limit:,} {noun}.", remedy)


def refuse_expansion(path: Path, expanded: int) -> None:
    """`expanded` counts the bytes that the file is so far known to hold once decompressed."""
    if expanded > max(MAX_EXPANDED_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise HeldoutError(
            f"The file expands past the limit of {MAX_EXPANDED_BYTES // 10**6:,} MB and "
            f"{MAX_EXPANSION} times its own size.",
            "Check that it is the right file. If it is, save the table as uncompressed CSV.",
        )


def refuse_oversize_text(path: Path) -> None:
    """One pass in small pieces, before any parser holds a whole line or walks through them all."""
    size = line_start = newlines = returns = 0
    with pa.input_stream(path) as stream:
        while chunk := stream.read(2**16):
            newlines, returns = newlines + chunk.count(b"\n"), returns + chunk.count(b"\r")
            if (end := max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))) >= 0:
                line_start = size + end
            refuse_expansion(path, size := size + len(chunk))
            if size - line_start > MAX_LINE_BYTES:
                raise HeldoutError(
                    f"Line {max(newlines, returns) + 1:,} is longer than the limit of "
                    f"{MAX_LINE_BYTES // 10**6} MB.",
                    "Check that the file is a table, with one row on each line.",
                )
            if max(newlines, returns) > MAX_LINES:
                raise HeldoutError(
                    f"The file has more than the limit of {MAX_LINES:,} lines.",
                    f"Remove blank lines, or use a random sample of at most {MAX_ROWS:,} rows.",
                )
