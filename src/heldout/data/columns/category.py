"""Columns of labels from a fixed set."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.column import Column, ColumnKind, as_kind, by_label
from heldout.data.names import Lookup
from heldout.data.numbers import MISSING, number
from heldout.stats.arrays import Array

MAX_INDICATORS = 50
YES = frozenset({"1", "yes", "y", "true", "t"})
NO = frozenset({"0", "no", "n", "false", "f"})


def as_text(column: Column, missing: Collection[str] | None) -> Column:
    """A label for each distinct cell but those in `missing`; None stands for the usual markers."""
    texts, codes = column.distinct
    present = set(texts) - {"", *(MISSING if missing is None else missing)}
    country_codes = len(present) > 1 and all(len(t) == 2 and t.isupper() for t in present)
    if missing is None and country_codes and "NA" in texts:
        present.add("NA")
    labels = tuple(sorted(present))
    index = {label: code for code, label in enumerate(labels)}
    values = np.array([index.get(text, np.nan) for text in texts], dtype=float)
    return Column(column.name, "category", values[codes], column.cells, labels)


def find_label(labels: Sequence[str], texts: Sequence[str]) -> list[int | None]:
    """Each text's index among the labels: as typed, in another case, or as the same number."""
    lookup = Lookup(labels)
    numbers = {number(label): index for index, label in enumerate(labels)}
    numbers.pop(None, None)
    return [numbers.get(number(t)) if (i := lookup.get(t)) is None else i for t in texts]


def codes_in(column: Column, labels: Sequence[str], config: DataConfig) -> Array:
    """Each row's index among known labels; `len(labels)` if unseen, NaN if missing."""
    markers = set(MISSING if config.missing is None else config.missing)
    if markers.isdisjoint(labels):
        column = as_kind(column, "category", config)
    else:
        column = as_text(column, markers.difference(labels))
    codes = [len(labels) if i is None else i for i in find_label(labels, column.labels)]
    return by_label(column, codes)


def _read(column: Column, config: DataConfig) -> Column:
    """Numbers give one category each, in their order and in the file's shortest spelling."""
    if column.kind != "number" or column.strays:
        return as_text(column, config.missing)
    (texts, text_codes), present = column.distinct, ~np.isnan(column.values)
    numbers, codes = np.unique(column.values[present], return_inverse=True)
    spellings: list[list[str]] = [[] for _ in numbers]
    for text, first in zip(*np.unique(text_codes[present], return_index=True), strict=True):
        spellings[codes[first]].append(texts[text])
    values = np.full(len(present), np.nan)
    values[present] = codes
    labels = tuple(min(sorted(spelling), key=len) for spelling in spellings)
    merged = tuple(tuple(sorted({*alike})) for alike in spellings if len({*alike}) > 1)
    return replace(column, kind="category", values=values, labels=labels, merged=merged)


def _indicators(standardise: bool) -> Any:
    """A missing value is a category of its own, and the rarest share one indicator."""
    from sklearn.preprocessing import OneHotEncoder

    return OneHotEncoder(
        handle_unknown="ignore", max_categories=MAX_INDICATORS, sparse_output=False
    )


CATEGORY = ColumnKind(
    adjective="categorical", read=_read, transformer=_indicators, is_categorical=True
)
