"""A typed column, and what a kind of column is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.config.registries import COLUMN_KINDS
from heldout.data.names import fold, listing, tidy
from heldout.data.notation import Notation
from heldout.data.numbers import NO_NUMBER
from heldout.data.raw import Cells, spell
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

FEW_VALUES = 10

T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    """`values` holds numbers, days, or indices into `labels`, with NaN for what is missing.

    `strays` gives the first row of each word among numbers or dates. `ambiguity` is an error
    that stops the run only if the column is used. `merged` holds the spellings of each label
    that has several. `remarks` say what reading assumed, each as a sentence with `{}` for columns.
    `decimal` is the mark that the rest of the file suggests.
    """

    name: str
    kind: str
    values: Array
    cells: Cells
    labels: tuple[str, ...] = ()
    strays: dict[str, int] = field(default_factory=dict)
    ambiguity: HeldoutError | None = None
    nominal: bool = False
    infinite: int = 0
    merged: tuple[tuple[str, ...], ...] = ()
    notation: Notation | None = None
    remarks: tuple[str, ...] = ()
    decimal: str | None = None

    @property
    def is_coded(self) -> bool:
        """Whether `values` are indices into `labels`."""
        return not COLUMN_KINDS[self.kind].is_numeric

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The distinct cells, so that each is parsed once, and each row's index among them."""
        if isinstance(self.cells, np.ndarray):
            values, codes = np.unique(self.cells, return_inverse=True)
            return list(map(spell, values.tolist())), codes
        texts = pc.unique(self.cells)
        return list(map(tidy, texts.to_pylist())), pc.index_in(self.cells, texts).to_numpy()

    def text(self, row: int) -> str:
        cell = self.cells[row]
        return tidy(cell.as_py()) if isinstance(cell, pa.Scalar) else spell(cell.item())


@dataclass(frozen=True, kw_only=True)
class ColumnKind:
    """A type of feature, reached as `COLUMN_KINDS[feature.kind]`.

    Attributes
    ----------
    adjective
        What the report calls such features.
    read
        Any column as this kind: `as_text` keeps its cells as text, and `parse_cells` turns them
        into numbers.
    transformer
        Makes the scikit-learn transformer for a DataFrame of these columns, which is fitted in
        each fold. Its argument is false when numbers are to be left as they are.
    detect
        From a column of text, the column as this kind if it is one, else None.
    is_numeric
        Whether the values are numbers on a scale. Otherwise the transformer gets text.
    is_categorical
        Whether the text comes from a fixed set of labels, so that any other is just unseen.
    """

    adjective: str
    read: Callable[[Column, DataConfig], Column]
    transformer: Callable[[bool], Any]
    detect: Callable[[Column, DataConfig], Column | None] = lambda *_: None
    is_numeric: bool = False
    is_categorical: bool = False


def as_kind(column: Column, kind: str, config: DataConfig) -> Column:
    """The column as the config or its role wants it, whatever was detected."""
    if column.kind == kind:
        return column
    return replace(COLUMN_KINDS[kind].read(column, config), kind=kind)


def entry_for(name: str, by_column: Mapping[str, T] | None) -> T | None:
    """A column's entry in a part of the config that goes by column."""
    if not by_column:
        return None
    if name in by_column:
        return by_column[name]
    return next((entry for key, entry in by_column.items() if fold(key) == fold(name)), None)


def by_label(column: Column, values: Sequence[object], missing: object = np.nan) -> Array:
    """For each row, the entry of `values` that goes with its category."""
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return np.asarray(np.array([*values, missing])[codes])


def parse_cells(column: Column, parse: Callable[[str], float | None], config: DataConfig) -> Column:
    """A column of numbers. `parse` gives None or NaN for a cell that it cannot read."""
    texts, codes = column.distinct
    gaps = _gaps(texts, config)
    parsed = [None if gap else parse(text) for text, gap in zip(texts, gaps, strict=True)]
    values, first = np.array(parsed, dtype=float), np.unique(codes, return_index=True)[1]
    strays = {texts[i]: int(first[i]) + 1 for i in np.flatnonzero(np.isnan(values) & ~gaps)}
    return Column(column.name, "number", values[codes], column.cells, strays=strays)


def text_counts(column: Column, config: DataConfig) -> Array:
    """How many rows hold each distinct cell; 0 for one that means no value."""
    texts, codes = column.distinct
    return np.asarray(np.bincount(codes) * ~_gaps(texts, config))


def strictly(column: Column, role: str) -> Column:
    """In a column with a role, a stray word cannot pass as a missing value."""
    if column.ambiguity:
        raise column.ambiguity
    if column.strays:
        words = [f"{word!r} in row {row}" for word, row in column.strays.items()]
        raise HeldoutError(
            f"{role} {column.name!r} should hold {plural(column)}, but has {listing(words, 3)}.",
            "Correct these cells, list them under `data.missing`, or check `data.task`.",
        )
    return column


def plural(column: Column) -> str:
    """What the column's kind holds, for messages."""
    listed = column.kind in COLUMN_KINDS
    return f"{column.kind}s" if listed else f"{COLUMN_KINDS[column.kind].adjective} values"


def _gaps(texts: Sequence[str], config: DataConfig) -> Array:
    declared = set(config.markers or ())
    return np.array([text in declared or text.casefold() in NO_NUMBER for text in texts])
