"""Columns of numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.column import (
    FEW_VALUES,
    Column,
    ColumnKind,
    entry_for,
    parse_cells,
    text_counts,
)
from heldout.data.labels import is_no_answer
from heldout.data.names import listing
from heldout.data.notation import Notation
from heldout.data.numbers import number
from heldout.data.quantities import Quantity, converted, magnitudes, quantity, unit_key
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_MOST_UNITS = 5
_REMARKS = {
    "bound": "A value below a limit was read as half the limit, and one above it as the limit, "
    "in {}.",
    "flag": "Flags after the numbers were passed over in {}.",
    "unit": "Numbers without a unit were taken to have the unit of the others in {}.",
    "marker": "A number under `data.missing` lies among the measurements of {}; it can be listed "
    "for single columns instead.",
}


def finite(column: Column, config: DataConfig) -> Column:
    """Infinities, and numbers that the config calls missing, become NaN."""
    infinite = np.isinf(column.values)
    coded = np.zeros_like(infinite)
    for marker in config.markers or ():
        coded |= column.values == number(marker)
    if not (gaps := infinite | coded).any():
        return column
    values, codes = np.where(gaps, np.nan, column.values), column.values[coded & ~infinite]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    among = (np.abs(codes - (low + high) / 2) <= 0.6 * (high - low)).any()
    remarks = (*column.remarks, *[_REMARKS["marker"]] * int(among))
    return replace(column, values=values, infinite=int(infinite.sum()), remarks=remarks)


def impute_and_scale(standardise: bool) -> Any:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if not standardise:
        return "passthrough"
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler())


def _read(column: Column, config: DataConfig) -> Column:
    texts, counts = column.distinct[0], text_counts(column, config)
    cells = [quantity(text) if count else None for text, count in zip(texts, counts, strict=True)]
    values, unclear = magnitudes(cells, config.decimal or column.decimal)
    given = entry_for(column.name, config.units) or {}
    units, ambiguity = _units(column.name, cells, values, counts, given)
    notation = Notation(tuple(sorted(units.items())))
    parsed = dict(zip(texts, converted(cells, values, notation), strict=True))
    column = finite(parse_cells(column, parsed.get, config), config)
    if unclear:
        ambiguity = HeldoutError(
            f"In column {column.name!r}, the comma of {unclear!r} could mark decimals or "
            "thousands.",
            "Set `data.decimal` to ',' or '.'.",
        )
    read = [cell for cell in cells if cell and cell.unit in units]
    found = {
        "bound": any(cell.bound.strip("~≈") for cell in read),
        "flag": any(cell.flag for cell in read),
        "unit": not given and len({bool(cell.unit) for cell in read if cell.digits != "0"}) > 1,
    }
    return replace(
        column,
        ambiguity=ambiguity or _recurring_word(column, dict(zip(texts, counts, strict=True))),
        notation=notation if any(c.unit or c.bound or c.flag for c in read) or given else None,
        remarks=(*column.remarks, *(_REMARKS[kind] for kind in found if found[kind])),
    )


def _units(
    name: str,
    cells: Sequence[Quantity | None],
    values: Array,
    counts: Array,
    given: dict[str, float],
) -> tuple[dict[str, float], HeldoutError | None]:
    """The factor for each of the column's units. Cells with any other word are strays."""
    if given:
        return {"": 1.0} | {unit_key(unit): factor for unit, factor in given.items()}, None
    rows = Counter[str]()
    for cell, count in zip(cells, counts, strict=True):
        if cell:
            rows[cell.unit] += count
    numbers, whole = [cell for cell in cells if cell], not (values > np.floor(values)).any()
    letters = {c.unit or c.flag.lower() for c in numbers if len(c.unit or c.flag) == 1} - {*"%*!+"}
    # After whole numbers, several letters mark replicates; before them, a word makes a name.
    codes = {c.unit for c in numbers if c.prefixed and (whole or 2 * rows[c.unit] < rows.total())}
    codes |= letters if whole and len(letters) > 1 else set()
    found = sorted(rows.keys() - codes - {""}, key=lambda unit: (-rows[unit], unit))
    if len(found) > 1:
        found = [unit for unit in found if rows[unit] > max(2, 0.005 * rows.total())]
    # Where nearly every number comes with several words, as in "15 pre", it is a subject's.
    words = Counter(digits for digits, _ in {(cell.digits, cell.unit) for cell in numbers})
    names = whole and len(found) > 1 and sum(n > 1 for n in words.values()) > 0.8 * len(words)
    if not found or names or len(found) > _MOST_UNITS:
        return {"": 1.0}, None
    units = {"": 1.0} | dict.fromkeys(found, 1.0)

    def size(unit: str) -> float:
        own = np.abs(values[[bool(cell and cell.unit == unit) for cell in cells]])
        return float(np.log10(np.median(own[own > 0]))) if own.any() else np.nan

    apart = size(found[0]) - size("")
    if found == ["%"]:
        # Beside 45%, a bare number is 45 or 0.45, whichever is the size of the others.
        bare = {"": 1.0} if rows[""] or np.nanmax(np.abs(values)) > 100 else {}
        return units if apart < 1 else bare | {"%": 0.01}, None
    if len(found) == 1 and not abs(apart) > np.log10(3):
        return units, None
    shown = [repr(unit) for unit in found] + ["none"] * bool(rows[""])
    factors = ", ".join(f"{unit!r}: ..." for unit in found)
    return units, HeldoutError(
        f"Column {name!r} holds numbers in different units: {listing(shown)}.",
        f"Give the factor for each, as in `data.units: {{{name!r}: {{{factors}}}}}`.",
    )


def _recurring_word(column: Column, rows: dict[str, int]) -> HeldoutError | None:
    """In many rows, a word such as ND more often means a value out of range than no value."""
    least = max(5, 0.02 * sum(rows.values()))
    for word in column.strays if np.isfinite(column.values).any() else ():
        if rows[word] >= least and word.casefold() != "none" and not is_no_answer(word):
            return HeldoutError(
                f"Column {column.name!r} has {word!r} in {rows[word]:,} rows among its numbers. "
                "Does it stand for a value, such as one too low to measure?",
                f"If so, give it as in `data.replace: {{{column.name!r}: {{{word!r}: 0}}}}`. If "
                f"there is no value, set `data.missing: {{{column.name!r}: [{word!r}]}}`.",
            )
    return None


def _detect(text: Column, config: DataConfig) -> Column | None:
    """Numbers with a few words among them."""
    column, counts = _read(text, config), text_counts(text, config)
    words = np.array([cell in column.strays for cell in text.distinct[0]])
    numbers, stray = np.count_nonzero(counts[~words]), counts[words].sum()
    strays = {word: row for word, row in column.strays.items() if word.casefold() != "none"}
    declared = entry_for(text.name, config.units)
    if declared or numbers > FEW_VALUES:
        # Fractions are measurements, however many remarks stand among them.
        measured = np.count_nonzero(column.values > np.floor(column.values)) > counts.sum() / 2
        numeric = measured or words.sum() <= 5 or stray <= 0.05 * counts.sum()
        return replace(column, strays=strays) if numeric else None
    # Among few numbers, a word that recurs is one more category, and so is "3+" or "36 months".
    cells = [quantity(cell) for cell, n in zip(text.distinct[0], counts, strict=True) if n]
    worded = np.array([bool(c and (c.flag or c.unit not in ("", "%"))) for c in cells], bool)
    plain = sum(bool(c and not c.bound) for c in cells) - worded.sum()
    stray += counts[counts > 0][worded].sum()
    rare = stray <= max(2, 0.002 * counts.sum()) and 2 * stray < counts.sum()
    bounded = any(c and c.bound for c in cells)
    return column if plain >= (3 if bounded else 1) and rare and strays == column.strays else None


NUMBER = ColumnKind(
    adjective="numeric", read=_read, detect=_detect, transformer=impute_and_scale, is_numeric=True
)
