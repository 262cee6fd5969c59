"""What the cells of each column are. `config.registries.COLUMN_KINDS` lists the kinds."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns.category import as_text, one_spelling
from heldout.data.columns.column import (
    FEW_VALUES,
    Column,
    ColumnKind,
    as_kind,
    by_label,
    entry_for,
    parse_cells,
    strictly,
)
from heldout.data.columns.date import dates_in_numbers
from heldout.data.columns.number import finite
from heldout.data.labels import replaced
from heldout.data.numbers import decimal_mark, number, plain_numbers
from heldout.data.raw import Cells, RawTable
from heldout.stats.arrays import Array

__all__ = [
    "FEW_VALUES",
    "Column",
    "ColumnKind",
    "as_kind",
    "as_text",
    "by_label",
    "parse_cells",
    "read_columns",
    "strictly",
]

_EXACT_INTEGERS = 2.0**53
_SAMPLE_COLUMNS, _SAMPLE_ROWS = 100, 100
_NARROW = 500


def read_columns(raw: RawTable, config: DataConfig) -> list[Column]:
    """Plain numbers are read in bulk. Any other column goes to the first kind that detects it."""
    if replacements := config.replacements:
        named = zip(raw.names, raw.columns, strict=True)
        raw = replace(raw, columns=[_edited(c, entry_for(n, replacements)) for n, c in named])
    text = [cells for cells in raw.columns if not isinstance(cells, np.ndarray)]
    decimal = config.decimal or decimal_mark(
        cell.strip()
        for cells in text[:: 1 + len(text) // _SAMPLE_COLUMNS]
        for cell in cells[:_SAMPLE_ROWS].to_pylist()
    )
    config = config.model_copy(update={"decimal": decimal})
    parsed = plain_numbers(text, decimal)
    columns = []
    for name, cells in zip(raw.names, raw.columns, strict=True):
        values = cells.astype(float, copy=False) if isinstance(cells, np.ndarray) else next(parsed)
        if values is not None and not _loses_digits(cells, values):
            column = finite(Column(name, "number", values, cells, decimal=decimal), config)
            column = dates_in_numbers(column, config) if len(raw.names) <= _NARROW else column
        else:
            column = as_text(Column(name, "category", np.empty(0), cells), config.markers)
            column = _detected(column, config) if values is None else column
            column = replace(column, decimal=decimal)
        columns.append(replace(column, nominal=True) if name in raw.nominal else column)
    return columns


def _detected(column: Column, config: DataConfig) -> Column:
    for name, kind in COLUMN_KINDS.items():
        if found := kind.detect(column, config):
            return replace(found, kind=name)
    return one_spelling(column, config)


def _edited(cells: Cells, replacements: dict[str, str] | None) -> Cells:
    if not replacements:
        return cells
    texts, codes = Column("", "", np.empty(0), cells).distinct
    texts = replaced(texts, replacements)
    if isinstance(cells, np.ndarray) and all(not t or number(t) is not None for t in texts):
        return np.array([*map(number, texts)], dtype=float)[codes]
    return pa.array(texts, pa.string()).take(codes)


def _loses_digits(cells: Cells, values: Array) -> bool:
    """Whether these are long codes, which would run together as floats."""
    if not np.fmax.reduce(values) >= _EXACT_INTEGERS:
        return False
    if isinstance(cells, np.ndarray):
        return bool(cells.dtype.kind != "f")
    return bool(pc.all(pc.match_substring_regex(cells, r"^\s*(\d{12,})?\s*$")).as_py())
