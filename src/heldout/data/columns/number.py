"""Columns of numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.column import FEW_VALUES, Column, ColumnKind, parse_cells, text_counts
from heldout.data.numbers import decimal_mark, number
from heldout.errors import HeldoutError


def finite(column: Column, config: DataConfig) -> Column:
    """Infinities, and numbers that the config calls missing, become NaN."""
    gaps = np.isinf(column.values)
    infinite = int(np.count_nonzero(gaps))
    for marker in config.missing or ():
        gaps |= column.values == number(marker)
    if not gaps.any():
        return column
    return replace(column, values=np.where(gaps, np.nan, column.values), infinite=infinite)


def impute_and_scale(standardise: bool) -> Any:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if not standardise:
        return "passthrough"
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler())


def _read(column: Column, config: DataConfig) -> Column:
    texts = column.distinct[0]
    decimal = decimal_mark(texts) or config.decimal
    column = finite(parse_cells(column, lambda text: number(text, decimal or "."), config), config)
    unclear = (text for text in texts if "," in text and number(text, ",") is not None)
    if decimal is None and (text := next(unclear, None)):
        ambiguity = HeldoutError(
            f"In column {column.name!r}, the comma of {text!r} could mark decimals or thousands.",
            "Set `data.decimal` to ',' or '.'.",
        )
        return replace(column, ambiguity=ambiguity)
    return column


def _detect(text: Column, config: DataConfig) -> Column | None:
    """Numbers with a few words among them."""
    column, counts = _read(text, config), text_counts(text, config)
    words = np.array([cell in column.strays for cell in text.distinct[0]])
    numbers, stray = np.count_nonzero(counts[~words]), counts[words].sum()
    strays = {word: row for word, row in column.strays.items() if word.casefold() != "none"}
    if numbers > FEW_VALUES:
        bounds = all(word[0] in "<>≤≥" for word in column.strays)
        numeric = bounds or words.sum() <= 5 or stray <= 0.05 * counts.sum()
        return replace(column, strays=strays) if numeric else None
    # Among few numbers, a word that recurs is one more category, like "3+".
    rare = stray <= max(2, 0.002 * counts.sum()) and 2 * stray < counts.sum()
    return column if numbers and rare and strays == column.strays else None


NUMBER = ColumnKind(
    adjective="numeric", read=_read, detect=_detect, transformer=impute_and_scale, is_numeric=True
)
