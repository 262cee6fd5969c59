"""Columns with two numbers in each cell, such as a blood pressure of 120/80."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.category import as_text
from heldout.data.columns.column import FEW_VALUES, Column, ColumnKind, text_counts
from heldout.data.columns.number import impute_and_scale

_PART = r"([1-9]\d{0,2}(?:\.\d+)?)"
_PAIR = re.compile(rf"{_PART} ?[/\\] ?{_PART}(?: ?[^\W\d_]+)?").fullmatch


def pair(text: object) -> tuple[float, float]:
    found = _PAIR(text) if isinstance(text, str) else None
    return (float(found[1]), float(found[2])) if found else (np.nan, np.nan)


def _read(column: Column, config: DataConfig) -> Column:
    (texts, codes), counts = column.distinct, text_counts(column, config)
    first = np.unique(codes, return_index=True)[1]
    strays = {t: int(first[i]) + 1 for i, t in enumerate(texts) if counts[i] and not _PAIR(t)}
    return replace(as_text(column, [t for t in texts if not _PAIR(t)]), strays=strays)


def _detect(text: Column, config: DataConfig) -> Column | None:
    counts, pairs = text_counts(text, config), np.array([*map(pair, text.distinct[0])])
    if counts[(found := ~np.isnan(pairs[:, 0]))].sum() <= 0.9 * counts.sum():
        return None
    # A month and year, or a case number and year, vary little in one part.
    varied = pairs[found, 0].max() > 31 and min(len(set(p)) for p in pairs[found].T) > FEW_VALUES
    return _read(text, config) if varied else None


def _split(frame: Any) -> Any:
    return np.hstack([np.array([*map(pair, cells)]) for cells in np.asarray(frame).T])


def _names(_: object, columns: Any) -> list[str]:
    return [f"{name} ({part})" for name in columns for part in (1, 2)]


def _transformer(standardise: bool) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    split = FunctionTransformer(_split, feature_names_out=_names)
    return make_pipeline(split, impute_and_scale(True)) if standardise else split


PAIR = ColumnKind(adjective="two-number", read=_read, detect=_detect, transformer=_transformer)
