"""Where the table lies among the rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.names import fold
from heldout.data.numbers import NO_NUMBER, is_number
from heldout.data.raw import Cells, RawTable, distinct_names
from heldout.errors import HeldoutError

HEAD_ROWS = 60
_HEAD_COLUMNS = 100
_IS_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE).fullmatch

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class TableLayout:
    """`start` is the index of the first row of data."""

    names: list[str]
    start: int
    notes: tuple[str, ...]


def find_layout(head: Rows, config: DataConfig, expected: Collection[str]) -> TableLayout:
    """`head` holds the first rows, and `expected` some names that a header would hold."""
    filled = [i for i, row in enumerate(head) if i >= (config.skip or 0) and "".join(row).strip()]
    if not filled:
        raise HeldoutError("The table is empty.", "Check the file, and `data.skip` if it is set.")
    rows = [[cell.strip() for cell in head[i]] for i in filled]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    named = None if config.header is False else naming_row(rows, expected)
    top = 0 if config.skip is not None else named if named is not None else _first_full(rows)
    sample = [row[:_HEAD_COLUMNS] for row in rows[top:]]
    header = config.header if config.header is not None else top == named or _is_header(sample)
    guessed = top and top != named
    notes = [f"Passed over {filled[top]} line(s) above the table (`data.skip`)."] if guessed else []
    if not header:
        return TableLayout([str(n + 1) for n in range(width)], filled[top], tuple(notes))
    headings = rows[top]
    if len(headings) == width - 1:
        # R leaves the heading of its row names out; other programs end rows with a separator.
        ends_empty = not any(row[-1] for row in rows[top + 1 :])
        headings = [*headings, ""] if ends_empty else ["", *headings]
    elif not any(headings[width:]):
        headings = headings[:width]
    _refuse_twins(headings, expected)
    if _is_units(sample[1:]):
        top += 1
        notes.append("Passed over a row of units below the header.")
    return TableLayout(distinct_names(headings), filled[top] + 1, tuple(notes))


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
    return next((index for index in best if index >= full), best[0] if best else None)


def finish(layout: TableLayout, columns: list[Cells]) -> RawTable:
    """Without empty rows, empty unnamed columns, or a last row of totals."""
    keep = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        if keep.all():
            break
        keep |= _filled(column)
    notes = layout.notes
    if keep.sum() > 1 and _is_total(columns, last := int(np.flatnonzero(keep)[-1])):
        keep[last] = False
        notes = (*notes, "Passed over a last row of totals.")
    if not keep.all():
        columns = [column.filter(keep) for column in columns]
    used = [
        index
        for index, name in enumerate(layout.names)
        if not name.startswith("unnamed ") or _filled(columns[index]).any()
    ]
    return RawTable([layout.names[i] for i in used], [columns[i] for i in used], notes=notes)


def _starts_number(cell: str) -> bool:
    """A quick way past the bulk of a wide table."""
    return cell.lstrip("-").replace(".", "", 1).isdigit()


def _filled(column: Cells) -> Cells:
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy(zero_copy_only=False)


def _first_full(rows: Rows) -> int:
    """Titles fill a cell or two. A row that starts with a number is never one."""
    counts = [sum(map(bool, row)) for row in rows]
    return next(
        index
        for index, (row, count) in enumerate(zip(rows, counts, strict=True))
        if count > min(2, max(counts) - 1) or is_number(next(filter(None, row), ""))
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


def _is_units(rows: Rows) -> bool:
    if rows and set(rows[0]) - {""} == {"-"}:
        return True
    cells = _above_numbers(rows)
    words = [cell for cell in cells if _is_word(cell)]
    if not words or any(map(is_number, cells)):
        return False
    return len(set(words)) > 1 or all(cell[0] in "([" for cell in rows[0] if cell)


def _is_total(columns: list[Cells], last: int) -> bool:
    for column in columns[:_HEAD_COLUMNS]:
        cell = column[last].as_py()
        if _IS_TOTAL(cell.strip()):
            return bool(pc.sum(pc.equal(column, cell)).as_py() == 1)
    return False


def _refuse_twins(headings: Sequence[str], expected: Collection[str]) -> None:
    wanted = set(map(fold, expected))
    for heading, count in Counter(headings).items():
        if count > 1 and fold(heading) in wanted and f"{fold(heading)} (2)" not in wanted:
            raise HeldoutError(f"{count} columns are named {heading!r}.", "Rename all but one.")
