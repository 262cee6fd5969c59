"""Which of the first rows of a text file or a sheet names the columns."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from heldout.config.data import DataConfig
from heldout.data.names import fold
from heldout.data.numbers import NO_NUMBER, is_number
from heldout.data.raw import distinct_names
from heldout.errors import HeldoutError

HEAD_ROWS = 60
_HEAD_COLUMNS = 100

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """`start` is the index of the first row of data."""

    names: list[str]
    start: int
    notes: tuple[str, ...]


def find_header(head: Rows, config: DataConfig, expected: Collection[str]) -> Header:
    """`head` holds the first rows, and `expected` some names that a header would hold."""
    filled = [i for i, row in enumerate(head) if i >= (config.skip or 0) and "".join(row).strip()]
    if not filled:
        raise HeldoutError("The table is empty.", "Check the file, and `data.skip` if it is set.")
    rows = [[cell.strip() for cell in head[i]] for i in filled]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    named = None if config.header is False else naming_row(rows, expected)
    sideways = _names_run_down(rows[_first_full(rows) :], config, expected)
    if sideways:
        named = None
    top = 0 if config.skip is not None else named if named is not None else _first_full(rows)
    header = config.header
    if header is None and sideways:
        corner = rows[top][0]
        header = not is_number(corner) and fold(corner) not in _not_identifiers(expected, config)
    elif header is None:
        header = top == named or _is_header([row[:_HEAD_COLUMNS] for row in rows[top:]])
    guessed = top and top != named
    notes = [f"Passed over {filled[top]} line(s) above the table (`data.skip`)."] if guessed else []
    if not header:
        return Header([str(n + 1) for n in range(width)], filled[top], tuple(notes))
    headings = rows[top]
    if len(headings) == width - 1:
        # R leaves the heading of its row names out; other programs end rows with a separator.
        ends_empty = not any(row[-1] for row in rows[top + 1 :] if len(row) == width)
        headings = [*headings, ""] if ends_empty else ["", *headings]
    elif not any(headings[width:]):
        headings = headings[:width]
    _refuse_twins(headings, expected)
    return Header(distinct_names(headings), filled[top] + 1, tuple(notes))


def naming_row(rows: Rows, expected: Collection[str]) -> int | None:
    """The row that holds most of the expected names; the fullest, if a title holds them too."""
    words = {fold(name) for name in expected if not is_number(name)}
    if not words:
        return None
    scores = [
        (len(words.intersection(fold(c) for c in set(row) if not _starts_number(c))), -index)
        for index, row in enumerate(rows)
    ]
    most = max(scores, default=(0, 0))[0]
    best = [-index for score, index in scores if score == most > 0]
    full = _first_full(rows) if best else 0
    found = next((index for index in best if index >= full), best[0] if best else None)
    # Under a heading that is merged over several columns, the next row tells them apart.
    while found is not None and found + 1 in best and _completes(rows[found + 1], rows[found]):
        found += 1
    return found


def _completes(lower: Sequence[str], upper: Sequence[str]) -> bool:
    shared = any(a == b != "" for a, b in zip(lower, upper, strict=False))
    fuller = sum(map(bool, lower)) > sum(map(bool, upper))
    return shared and fuller and len(set(lower) - {""}) == sum(map(bool, lower)) and "" in upper[1:]


def _not_identifiers(expected: Collection[str], config: DataConfig) -> set[str]:
    return set(map(fold, expected)) - set(map(fold, config.join_columns))


def _names_run_down(rows: Rows, config: DataConfig, expected: Collection[str]) -> bool:
    """Whether the expected names head rows, so that a row which holds one is no header."""
    if config.transpose is not None:
        return config.transpose
    firsts, wanted = [fold(row[0]) for row in rows], _not_identifiers(expected, config)
    if len(rows) < 3 or len(set(firsts)) < 0.9 * (len(rows) - 1):
        return False
    headed = [index for index, first in enumerate(firsts) if first in wanted and _is_word(first)]
    if not headed or wanted.intersection(map(fold, rows[headed[0]][1:])) - {firsts[headed[0]]}:
        return False
    values = [cell for cell in rows[headed[0]][1 : 1 + _HEAD_COLUMNS] if cell]
    repeats = 2 * len(set(values)) <= len(values) > 0
    below_names = headed[0] > 0 and len(set(rows[0])) == len(rows[0])
    measured = below_names and len(values) > 1 and all(map(is_number, values))
    # A first column of numbers may be the target itself, beside replicates that share a name.
    are_words = sum(map(_is_word, firsts)) > len(firsts) / 2
    is_row = (repeats or measured) if are_words else (repeats and below_names)
    return len(headed) > 1 or (is_row and firsts[headed[0]] in map(fold, config.target))


def _starts_number(cell: str) -> bool:
    """A quick way past the bulk of a wide table."""
    return cell.lstrip("-").replace(".", "", 1).isdigit()


def _first_full(rows: Rows) -> int:
    """Titles fill a cell or two. A row that starts with a number is none, unless it is short."""
    counts, width = [sum(map(bool, row)) for row in rows], len(rows[len(rows) // 2])
    return next(
        index
        for index, (row, count) in enumerate(zip(rows, counts, strict=True))
        if count > min(2, max(counts) - 1)
        or (is_number(next(filter(None, row), "")) and 2 * len(row) > width)
    )


def _above_numbers(rows: Rows) -> list[str]:
    """The first row's cells in the columns that hold numbers further down."""
    cells = []
    for first, *below in zip_longest(*rows[:12], fillvalue=""):
        values = [cell for cell in below if cell.casefold() not in NO_NUMBER]
        if sum(map(is_number, values)) > 0.8 * len(values):
            cells.append(first)
    return cells


def _is_word(cell: str) -> bool:
    return cell.casefold() not in NO_NUMBER and not is_number(cell)


def _is_header(rows: Rows) -> bool:
    first = [cell for cell in rows[0] if cell]
    if len(first) > 2 and any(first == [str(n + k) for n in range(len(first))] for k in (0, 1)):
        return True
    recurring = [top in below for top, *below in zip_longest(*rows) if top and _is_word(top)]
    if any(map(is_number, first)):
        return any(map(_is_word, _above_numbers(rows))) and not any(recurring)
    return sum(recurring) <= len(recurring) / 4


def _refuse_twins(headings: Sequence[str], expected: Collection[str]) -> None:
    wanted = set(map(fold, expected))
    for heading, count in Counter(headings).items():
        if count > 1 and fold(heading) in wanted and f"{fold(heading)} (2)" not in wanted:
            raise HeldoutError(f"{count} columns are named {heading!r}.", "Give each its own name.")
