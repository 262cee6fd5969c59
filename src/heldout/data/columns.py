"""What the cells of each column are: numbers, dates or categories."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from heldout.config.data import DataConfig, Kind
from heldout.data.dates import days, is_day_first, looks_like_date
from heldout.data.names import tidy
from heldout.data.numbers import MISSING, NO_NUMBER, decimal_mark, number, plain_numbers
from heldout.data.raw import Cells, Raw, spell
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

FEW_VALUES = 10
_EXACT_INTEGERS = 2.0**53
_SAMPLE_COLUMNS, _SAMPLE_ROWS = 100, 100


@dataclass(frozen=True)
class Column:
    """`values` holds numbers, days, or indices into `labels`, with NaN for what is missing.

    `strays` gives the first row of each word among numbers or dates. `doubt` is an ambiguity
    that stops the run only if the column is used. `merged` holds the spellings of each number
    that has several and is one category.
    """

    name: str
    kind: Kind
    values: Array
    cells: Cells
    labels: tuple[str, ...] = ()
    strays: dict[str, int] = field(default_factory=dict)
    doubt: HeldoutError | None = None
    nominal: bool = False
    infinite: int = 0
    merged: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class _Texts:
    """A column's distinct cells, so that each is parsed once. `codes` indexes them by row."""

    texts: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: Cells) -> "_Texts":
        if isinstance(cells, np.ndarray):
            values, codes = np.unique(cells, return_inverse=True)
            return cls(list(map(spell, values.tolist())), codes)
        distinct = pc.unique(cells)
        texts = list(map(tidy, distinct.to_pylist()))
        return cls(texts, pc.index_in(cells, distinct).to_numpy())


def read_columns(raw: Raw, config: DataConfig) -> list[Column]:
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
        if values is None:
            column = _inferred(name, cells, config)
        elif _loses_digits(cells, values):
            column = _categories(name, cells, _Texts.of(cells), config.missing)
        else:
            column = _finite(Column(name, "number", values, cells), config)
        columns.append(replace(column, nominal=True) if name in raw.nominal else column)
    return columns


def as_kind(column: Column, kind: Kind, config: DataConfig) -> Column:
    """The column as the config or its role wants it, whatever was inferred."""
    if column.kind == kind:
        return column
    name, cells = column.name, column.cells
    if kind == "category" and column.kind == "number" and not column.strays:
        return _numbered_categories(column)
    texts = _Texts.of(cells)
    if kind == "category":
        return _categories(name, cells, texts, config.missing)
    return (_numbers if kind == "number" else _dates)(name, cells, texts, config)


def by_label(column: Column, values: Sequence[object], missing: object = np.nan) -> Array:
    """For each row, the entry of `values` that goes with its category."""
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return np.asarray(np.array([*values, missing])[codes])


def as_text(column: Column, missing: Collection[str]) -> Column:
    """Categories with exactly these markers of a missing value."""
    return _categories(column.name, column.cells, _Texts.of(column.cells), missing)


def _loses_digits(cells: Cells, values: Array) -> bool:
    """Whether these are long codes, which would run together as floats."""
    if not np.fmax.reduce(values) >= _EXACT_INTEGERS:
        return False
    if isinstance(cells, np.ndarray):
        return bool(cells.dtype.kind != "f")
    return bool(pc.all(pc.match_substring_regex(cells, r"^\s*(\d{12,})?\s*$")).as_py())


def _inferred(name: str, cells: Cells, config: DataConfig) -> Column:
    texts = _Texts.of(cells)
    present = ~_gaps(texts.texts, config)
    counts = np.bincount(texts.codes) * present
    column = _numbers(name, cells, texts, config)
    words = np.array([text in column.strays for text in texts.texts]) & present
    numbers = int((present & ~words).sum())
    none = {word for word in column.strays if word.casefold() == "none"}
    if numbers > FEW_VALUES:
        bounds = all(word[0] in "<>≤≥" for word in column.strays)
        if bounds or words.sum() <= 5 or counts[words].sum() <= 0.05 * counts.sum():
            return replace(column, strays={w: r for w, r in column.strays.items() if w not in none})
    elif numbers and not none:
        # Among few numbers, a word that recurs is one more category, like "3+".
        stray = counts[words].sum()
        if stray <= max(2, 0.002 * counts.sum()) and 2 * stray < counts.sum():
            return column
    dated = np.array([bool(looks_like_date(text)) for text in texts.texts])
    if counts[dated].sum() > 0.7 * counts.sum():
        column = _dates(name, cells, texts, config)
        if np.isfinite(column.values).sum() > 0.7 * counts.sum():
            return column
    return _categories(name, cells, texts, config.missing)


def _gaps(texts: Sequence[str], config: DataConfig) -> Array:
    declared = set(config.missing or ())
    return np.array([text in declared or text.casefold() in NO_NUMBER for text in texts])


def _numbers(name: str, cells: Cells, texts: _Texts, config: DataConfig) -> Column:
    proven = decimal_mark(texts.texts)
    decimal = proven or config.decimal
    values = np.array([number(text, decimal or ".") for text in texts.texts], dtype=float)
    column = _finite(_with_strays(Column(name, "number", values, cells), texts, config), config)
    unclear = (t for t in texts.texts if "," in t and number(t, ",") is not None)
    if decimal is None and (text := next(unclear, None)):
        doubt = HeldoutError(
            f"In column {name!r}, the comma of {text!r} could mark decimals or thousands.",
            "Set `data.decimal` to ',' or '.'.",
        )
        return replace(column, doubt=doubt)
    return column


def _dates(name: str, cells: Cells, texts: _Texts, config: DataConfig) -> Column:
    try:
        day_first, doubt = is_day_first(name, texts.texts, config.day_first), None
    except HeldoutError as error:
        day_first, doubt = True, error
    # Anything without a year would be completed from today's date.
    dated = [t if looks_like_date(t) or (t.isdigit() and len(t) == 8) else "" for t in texts.texts]
    column = Column(name, "date", days(dated, day_first), cells, doubt=doubt)
    return _with_strays(column, texts, config)


def _with_strays(column: Column, texts: _Texts, config: DataConfig) -> Column:
    """From a value for each distinct text to one for each row."""
    gaps = _gaps(texts.texts, config)
    first = np.unique(texts.codes, return_index=True)[1]
    words = np.flatnonzero(np.isnan(column.values) & ~gaps)
    strays = {texts.texts[i]: int(first[i]) + 1 for i in words}
    values = np.where(gaps, np.nan, column.values)[texts.codes]
    return replace(column, values=values, strays=strays)


def _finite(column: Column, config: DataConfig) -> Column:
    """Infinities, and numbers that the config calls missing, become NaN."""
    gaps = np.isinf(column.values)
    infinite = int(np.count_nonzero(gaps))
    for marker in config.missing or ():
        gaps |= column.values == number(marker)
    if not gaps.any():
        return column
    return replace(column, values=np.where(gaps, np.nan, column.values), infinite=infinite)


def _categories(name: str, cells: Cells, texts: _Texts, missing: Collection[str] | None) -> Column:
    present = set(texts.texts) - {"", *(MISSING if missing is None else missing)}
    country_codes = len(present) > 1 and all(len(t) == 2 and t.isupper() for t in present)
    if missing is None and country_codes and "NA" in texts.texts:
        present.add("NA")
    labels = tuple(sorted(present))
    index = {label: code for code, label in enumerate(labels)}
    codes = np.array([index.get(text, np.nan) for text in texts.texts], dtype=float)
    return Column(name, "category", codes[texts.codes], cells, labels)


def _numbered_categories(column: Column) -> Column:
    """One category a number, in their order and in the shortest spelling that the file has."""
    texts, present = _Texts.of(column.cells), ~np.isnan(column.values)
    numbers, codes = np.unique(column.values[present], return_inverse=True)
    spellings: list[list[str]] = [[] for _ in numbers]
    for text, first in zip(*np.unique(texts.codes[present], return_index=True), strict=True):
        spellings[codes[first]].append(texts.texts[text])
    values = np.full(len(present), np.nan)
    values[present] = codes
    labels = tuple(min(sorted(spelling), key=len) for spelling in spellings)
    merged = tuple(tuple(sorted({*alike})) for alike in spellings if len({*alike}) > 1)
    return replace(column, kind="category", values=values, labels=labels, merged=merged)


def cell_text(column: Column, row: int) -> str:
    cell = column.cells[row]
    return tidy(cell.as_py()) if isinstance(cell, pa.Scalar) else spell(cell.item())
