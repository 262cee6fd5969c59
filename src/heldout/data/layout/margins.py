"""Rows that are not samples: more of the header, summaries, remarks and empty rows.

They are told by how their cells compare with the rest of their columns, in any language.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import prod

import numpy as np
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.layout.summaries import RowLabel, count_summaries
from heldout.data.names import listing
from heldout.data.numbers import NO_NUMBER, is_number
from heldout.data.raw import Cells, RawTable, texts
from heldout.stats.arrays import Array

_MARGIN_ROWS, _SAMPLE_ROWS, _SAMPLE_COLUMNS = 15, 150, 40
_UNLIKELY = 1e-3
# Chances that a sample's cell is such a word, or starts like a comment or a unit in brackets.
_WORD_AMONG_NUMBERS, _RARE_CLASS, _MARKED = 0.03, 0.15, 0.01
_IS_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE).fullmatch
_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")


def without_margins(raw: RawTable, config: DataConfig) -> RawTable:
    """Also without empty columns that have no name."""
    rows, notes = _filled_rows(raw.columns), list(raw.notes)
    if len(repeated := np.intersect1d(_repeated_headers(raw), rows)):
        rows = np.setdiff1d(rows, repeated)
        notes.append(f"Passed over {len(repeated):,} repeat(s) of the header.")
    if config.header_rows is None and raw.names[0] != "1":
        top = _margin(raw, rows[::-1], at_top=True)
        notes += _passed_over(raw, rows[:top], "below the header", "header_rows")
    else:
        top = (config.header_rows or 1) - 1
    rows = rows[top:]
    if (bottom := config.footer_rows) is None:
        bottom = _margin(raw, rows, at_top=False)
        notes += _passed_over(raw, rows[len(rows) - bottom :], "below the data", "footer_rows")
    rows = rows[: max(0, len(rows) - bottom)]
    if len(ragged := np.intersect1d(list(raw.ragged), rows)):
        raise raw.ragged[int(ragged[0])]
    columns = raw.columns if len(rows) == len(raw) else [c.take(rows) for c in raw.columns]
    used = [
        index
        for index, name in enumerate(raw.names)
        if not name.startswith("unnamed ") or _filled(columns[index]).any()
    ]
    names, columns = [raw.names[i] for i in used], [columns[i] for i in used]
    return replace(raw, names=names, columns=columns, notes=tuple(notes), ragged={})


def _filled(column: Cells) -> Array:
    filled = pc.not_equal(pc.utf8_trim(column, " \t\r\n\x1a\xa0"), "")
    return np.asarray(filled.to_numpy(zero_copy_only=False))


def _filled_rows(columns: list[Cells]) -> Array:
    keep = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        if keep.all():
            break
        keep |= _filled(column)
    return np.flatnonzero(keep)


def _repeated_headers(raw: RawTable) -> Array:
    """Files that were joined end to end each bring their own."""
    pairs = zip(raw.names[:_SAMPLE_COLUMNS], raw.columns, strict=False)
    named = [(n, c) for n, c in pairs if not (n.startswith("unnamed ") or is_number(n))]
    same = np.full(len(raw), len(named) > 1)
    for name, column in named:
        if same.any():
            same &= pc.equal(pc.utf8_trim_whitespace(column), name).to_numpy(zero_copy_only=False)
    return np.flatnonzero(same)


def _passed_over(raw: RawTable, rows: Array, where: str, key: str) -> list[str]:
    if not len(rows):
        return []
    cells = zip(*(texts(c.take(rows)) for c in raw.columns[:_SAMPLE_COLUMNS]), strict=True)
    starts = [repr(next(filter(None, row), "")[:30]) for row in cells]
    return [f"Passed over {len(rows)} row(s) {where}: {listing(starts)} (`data.{key}`)."]


def _margin(raw: RawTable, rows: Array, at_top: bool) -> int:
    """How many of the last of `rows` are no samples."""
    if len(rows) < 2:
        return 0
    half, depth = _SAMPLE_COLUMNS // 2, min(_MARGIN_ROWS, len(rows) - 1)
    columns = raw.columns[:half] + raw.columns[half:][-half:]
    edge = max(1, min(_MARGIN_ROWS, len(rows) // 3))
    inner = rows[edge:-edge] if len(rows) > 2 else rows[:1]
    inner = inner[np.unique(np.linspace(0, len(inner) - 1, _SAMPLE_ROWS).astype(int))]
    usual = [_UsualCells(column, texts(column.take(inner))) for column in columns]
    last = list(zip(*(texts(column.take(rows[-depth:])) for column in columns), strict=True))
    count = 0
    while count < depth:
        if _is_remark(last[-1 - count], usual, at_top):
            found = 1
        elif _label(last[-1 - count], usual).is_identifier:
            break
        else:
            labels = [_label(row, usual) for row in last[: depth - count]]
            numeric = [c for c, cells in zip(columns, usual, strict=True) if cells.are_numbers]
            found = count_summaries(columns, numeric, rows[: len(rows) - count], labels)
            found = found or int(not at_top and _is_total(last[-1 - count], usual))
        if not found:
            break
        count += found
    return count


def _shape(cell: str) -> str:
    """`a-9` for `HC-204`."""
    return _DIGITS.sub("9", _LETTERS.sub("a", cell[:100]))


def _is_word(cell: str) -> bool:
    return cell.casefold() not in NO_NUMBER and not is_number(cell)


class _UsualCells:
    """What a column holds away from its ends."""

    def __init__(self, column: Cells, cells: Sequence[str]) -> None:
        self.column, self.size = column, len(cells)
        self.words = Counter(filter(_is_word, cells))
        self.gaps = sum(cell.casefold() in NO_NUMBER for cell in cells)
        self.numbers = self.size - self.gaps - self.words.total()
        self.are_numbers = self.numbers > self.words.total()

    @cached_property
    def shapes(self) -> Counter[str]:
        return Counter(map(_shape, self.words.elements()))

    def fits(self, cell: str) -> bool:
        if is_number(cell):
            return self.numbers > 0
        return cell in self.words or self.has_pattern(cell) or is_number(cell.lstrip("<>≤≥= "))

    def recurs(self, cell: str) -> bool:
        """In a sorted table, a whole class can lie at one end."""
        return bool(pc.sum(pc.equal(self.column, cell)).as_py() > 1)

    def has_pattern(self, cell: str) -> bool:
        """Whether the cell is built like others with digits in them, as identifiers and dates."""
        return "9" in (shape := _shape(cell)) and shape in self.shapes

    def chance(self, cell: str) -> float:
        """That a sample has so new a cell, by the share of those seen once (Good-Turing)."""
        if cell.casefold() in NO_NUMBER:
            return (self.gaps + 1) / (self.size + 1)
        patterned = all("9" in shape for shape in self.shapes)
        seen = self.shapes if patterned else self.words
        chance = (sum(count == 1 for count in seen.values()) + 1) / (self.size + 1)
        if self.numbers >= 2 * self.words.total() and self.are_numbers:
            chance = min(chance, _WORD_AMONG_NUMBERS)
        elif _shape(cell) in self.shapes:
            chance = max(chance, _RARE_CLASS)
        marked = cell[0] in "#([{" and not any(word[0] == cell[0] for word in self.words)
        return chance * _MARKED if marked else chance


def _is_remark(row: Sequence[str], usual: list[_UsualCells], at_top: bool) -> bool:
    """Whether next to no cell fits its column, and a sample would hardly ever be like that."""
    cells = list(zip(row, usual, strict=True))
    filled = [(cell, column) for cell, column in cells if cell.casefold() not in NO_NUMBER]
    if not filled:
        return at_top and set(row) - {""} == {"-"}
    odd = [(cell, column) for cell, column in filled if not column.fits(cell)]
    odd = [(cell, column) for cell, column in odd if column.are_numbers or not column.recurs(cell)]
    if len(filled) - len(odd) > len({cell for cell, _ in odd}) / 10:
        return False
    chances = [column.chance(cell) for cell, column in odd]
    if at_top and min(chances) > 0.5:
        return False
    gaps = [column.chance(cell) for cell, column in cells if cell.casefold() in NO_NUMBER]
    return prod(chances + gaps) <= _UNLIKELY


def _label(row: Sequence[str], usual: list[_UsualCells]) -> RowLabel:
    chance, is_new, is_identifier, classes = 1.0, False, False, {}
    for index, (cell, column) in enumerate(zip(row, usual, strict=True)):
        if cell in column.words and not column.are_numbers and column.words[cell] > 1:
            classes[index] = cell
        elif not cell:
            # Sorting gathers empty cells at one end, so they are no evidence.
            is_new |= not (column.gaps or column.are_numbers)
        elif _is_word(cell) and not column.fits(cell):
            chance, is_new = min(chance, column.chance(cell)), True
        elif _is_word(cell) and not column.are_numbers and column.has_pattern(cell):
            is_identifier = True
    return RowLabel(chance, is_new, is_identifier, classes)


def _is_total(row: Sequence[str], usual: list[_UsualCells]) -> bool:
    """A row that says so needs no sums that are still right."""
    pairs = zip(row, usual, strict=True)
    return any(_IS_TOTAL(cell) and not column.recurs(cell) for cell, column in pairs)
