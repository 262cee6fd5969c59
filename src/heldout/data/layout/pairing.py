"""The columns of a table and of its `labels` file, side by side."""

import re
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.columns import Column, by_label
from heldout.data.hashing import cell_hashes, text_hash
from heldout.data.layout.sample_names import ROW_NAME, SAMPLE, loosely
from heldout.data.names import Lookup, fold
from heldout.data.raw import distinct_names
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_CANDIDATES, _NUMBER_COLUMNS = 12, 30
_DIGITS = re.compile(r"0*(\d+)")


def side_by_side(
    table: list[Column], labels: list[Column], config: DataConfig
) -> tuple[list[Column], list[str]]:
    """The columns of both, in the table's order of rows, and notes on how they were paired."""
    notes, link = [], None
    if config.join:
        left, right = config.join_columns
        link = _Link.between(_named(table, left), _named(labels, right))
    elif config.join is None and (link := _shared_identifiers(table, labels, config)):
        notes.append(f"Paired the files' rows by {link.names} (`data.join`).")
    if link:
        rows = link.partners()
        if spare := len(link.b) - len(np.unique(rows[rows >= 0])):
            notes.append(f"{spare:,} row(s) of {config.labels} have no partner in the table.")
        named = {fold(name) for name in (*config.drop, *config.types, *config.role_columns)}
        is_needed = fold(link.right.name) in named and not link.has_one_name
        row_names = {c.name for c in table if c.name.startswith("unnamed ")}
        kept = [c for c in labels if c.name not in row_names and (is_needed or c is not link.right)]
        labels = [_taken(column, rows) for column in kept]
    elif len(table[0].values) != len(labels[0].values):
        raise _unequal_lengths(table, len(labels[0].values), config)
    return _merged(table, labels), notes


def _named(columns: list[Column], name: str) -> Column:
    """A matrix has no heading for the names of its samples, so any name stands for them."""
    lookup = Lookup(column.name for column in columns)
    if lookup.get(name) is None and columns[0].name in (SAMPLE, ROW_NAME, "unnamed 1"):
        return columns[0]
    return columns[lookup.find(name, "data.join")]


@dataclass(frozen=True)
class _Link:
    """A column of each file, with hashes of their cells that can be compared; 0 if missing."""

    left: Column
    right: Column
    a: Array
    b: Array

    @staticmethod
    def between(left: Column, right: Column) -> "_Link":
        exact = _Link(left, right, cell_hashes(left, ""), cell_hashes(right, ""))
        if not (left.is_coded or right.is_coded) or exact.found[0] == 1:
            return exact
        loose = _Link(left, right, _loose_hashes(left), _loose_hashes(right))
        apart = _distinct(loose.a) + _distinct(loose.b) == _distinct(exact.a) + _distinct(exact.b)
        return loose if apart and loose.found > exact.found else exact

    @property
    def found(self) -> tuple[float, float]:
        """The share of each file's rows whose value is in the other."""
        a, b = self.a, self.b
        return float(np.isin(a, b[b > 0]).mean()), float(np.isin(b, a[a > 0]).mean())

    @property
    def in_step(self) -> bool:
        """Whether no value stands in one row here and in another there."""
        if len(self.a) != len(self.b):
            return False
        differ = (self.a != self.b) & (self.a > 0)
        return not np.isin(self.a[differ], self.b).any()

    @property
    def has_one_name(self) -> bool:
        name = fold(self.left.name)
        is_given = not (name.isdigit() or name.startswith("unnamed "))
        return is_given and name == fold(self.right.name)

    @property
    def names(self) -> str:
        left, right = self.left.name, self.right.name
        return repr(left) if self.has_one_name else f"{left!r} and {right!r}"

    def partners(self) -> Array:
        """For each row of the table its row of labels, or -1. Many may share one."""
        index: dict[int, int] = {}
        for row, key in enumerate(self.b.tolist()):
            if key and index.setdefault(key, row) != row:
                raise HeldoutError(
                    f"In `data.labels`, rows {index[key] + 1} and {row + 1} both have "
                    f"{self.right.name} = {self.right.text(row)!r}.",
                    "Keep one row for each value of `data.join`.",
                )
        rows = np.array([index.get(key, -1) for key in self.a.tolist()])
        if (rows < 0).all():
            raise HeldoutError(
                f"No value of {self.names} is in both files (the first are "
                f"{self.left.text(0)!r} and {self.right.text(0)!r}).",
                "Spell them alike, or check `data.join`.",
            )
        return rows

    def question(self, holds: str, remedy: str | None = None) -> HeldoutError:
        join = f"[{self.left.name!r}, {self.right.name!r}]"
        return HeldoutError(
            f"The table's {self.left.name!r} and the labels' {self.right.name!r} hold {holds} in "
            "different orders. Do they identify the rows?",
            f"If so, {remedy or f'set `data.join: {join}`'}. If the rows belong together as they "
            "stand, set `data.join: false`.",
        )


def _shared_identifiers(
    table: list[Column], labels: list[Column], config: DataConfig
) -> _Link | None:
    """The identifiers to pair the rows by, or None if nothing speaks against their positions.

    Names that both files hold settle it. Whole numbers may be equal by chance, so they settle it
    only under one heading.
    """
    pairs = product(_candidates(table, config), _candidates(labels, config))
    links = [_Link.between(a, b) for a, b in pairs if not (_counts_rows(a) and _counts_rows(b))]
    same_length = len(table[0].values) == len(labels[0].values)

    def is_named(link: _Link) -> bool:
        return link.has_one_name or link.left.is_coded or link.right.is_coded

    def is_key(link: _Link) -> bool:
        if not _is_unique(link.b):
            return False
        if is_named(link) and (_is_unique(link.a) or not same_length):
            return max(link.found) >= 0.5
        return min(link.found) >= 0.9

    if keys := list(filter(is_key, links)):
        best = max(keys, key=lambda link: (is_named(link), round(sum(link.found), 1), link.in_step))
        if best.in_step:
            return None
        if is_named(best):
            return best
        raise best.question("the same numbers")
    for link in links if same_length else ():
        _refuse_disorder(link)
    return None


def _refuse_disorder(link: _Link) -> None:
    """Columns that cannot pair the rows may still show that their positions do not."""
    unique = _is_unique(link.a) and _is_unique(link.b)
    is_text = link.left.is_coded or link.right.is_coded
    if not link.in_step:
        if unique and is_text and link.found[0] * len(link.a) >= 3:
            raise link.question("some of the same values")
        if _distinct(link.a) >= 5 and np.array_equal(np.sort(link.a), np.sort(link.b)):
            raise link.question("the same values", "put the rows of both files in one order")
    if unique and is_text and not (_counts_rows(link.left) or _counts_rows(link.right)):
        a, b = (
            [_DIGITS.findall(column.text(row)) for row in range(len(link.a))]
            for column in (link.left, link.right)
        )
        if a != b and all(a) and sorted(a) == sorted(b):
            raise link.question("the same numbers", "spell them alike in both files")


def _candidates(columns: list[Column], config: DataConfig) -> list[Column]:
    """The columns of text or whole numbers with most distinct values."""
    targets = set(map(fold, config.target))
    ends = columns[:_NUMBER_COLUMNS] + columns[_NUMBER_COLUMNS:][-_NUMBER_COLUMNS:]
    whole = [c for c in ends if not c.is_coded and not np.nan_to_num(c.values % 1).any()]
    found = [
        c for c in (*(c for c in columns if c.is_coded), *whole) if fold(c.name) not in targets
    ]
    sizes = [len(c.labels) if c.is_coded else len(np.unique(c.values)) for c in found]
    order = sorted(range(len(found)), key=lambda index: -sizes[index])[:_CANDIDATES]
    return [found[index] for index in order if sizes[index] > 1]


def _loose_hashes(column: Column) -> Array:
    if column.is_coded:
        keys = [np.uint64(text_hash(loosely(label))) for label in column.labels]
        return by_label(column, keys, np.uint64(0))
    cells, codes = column.distinct
    hashes = np.array([text_hash(loosely(cell)) for cell in cells], dtype=np.uint64)[codes]
    return np.where(np.isnan(column.values), np.uint64(0), hashes)


def _distinct(hashes: Array) -> int:
    return len(np.unique(hashes[hashes > 0]))


def _is_unique(hashes: Array) -> bool:
    return _distinct(hashes) >= 0.9 * len(hashes)


def _counts_rows(column: Column) -> bool:
    return not column.is_coded and column.values[0] <= 1 and (np.diff(column.values) == 1).all()


def _unequal_lengths(table: list[Column], labels: int, config: DataConfig) -> HeldoutError:
    remedy = "Name the column that both have as `data.join`, or check `data.header`."
    if 0 <= len(table) - labels <= 10:
        remedy = f"If the samples are in columns, set `data.transpose: true`. {remedy}"
    return HeldoutError(
        f"{config.path} has {len(table[0].values):,} rows and {config.labels} has {labels:,}, "
        "so they cannot be paired by position.",
        remedy,
    )


def _merged(table: list[Column], labels: list[Column]) -> list[Column]:
    columns, by_name = list(table), {fold(column.name): column for column in table}
    for column in labels:
        twin = None if column.name.isdigit() else by_name.get(fold(column.name))
        if twin is None:
            columns.append(column)
            continue
        link = _Link.between(twin, column)
        if (differ := (link.a != link.b) & (link.b > 0)).any():
            raise HeldoutError(
                f"Both files have a column {column.name!r}, and they differ in row "
                f"{differ.argmax() + 1}.",
                "If it pairs the rows, name it as `data.join`; otherwise rename it in one file.",
            )
    # Without headers, the second file's columns are numbered on from the first's.
    numbered = all(column.name.isdigit() for column in columns)
    names = distinct_names(i if numbered else c.name for i, c in enumerate(columns, 1))
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def _taken(column: Column, rows: Array) -> Column:
    values = np.where(rows < 0, np.nan, column.values[rows])
    if isinstance(column.cells, np.ndarray):
        cells = np.where(rows < 0, np.nan, column.cells[rows])
    else:
        cells = pc.if_else(rows < 0, "", column.cells.take(np.maximum(rows, 0)))
    if not column.is_coded:
        return replace(column, values=values, cells=cells)
    # A label that only unpaired rows had is no class.
    used, codes = np.unique(values, return_inverse=True)
    labels = tuple(column.labels[int(code)] for code in used[~np.isnan(used)])
    values = np.where(np.isnan(values), np.nan, codes)
    return replace(column, values=values, cells=cells, labels=labels)
