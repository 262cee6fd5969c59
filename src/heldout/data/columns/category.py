"""Columns of labels from a fixed set."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.columns.column import FEW_VALUES, Column, ColumnKind, as_kind, by_label
from heldout.data.labels import find_label, has_yes_and_no, label_key, yes_or_no
from heldout.data.names import fold
from heldout.data.numbers import MISSING
from heldout.stats.arrays import Array

MAX_INDICATORS = 50


def as_text(column: Column, missing: Collection[str] | Mapping[str, list[str]] | None) -> Column:
    """A label for each distinct cell but those in `missing`; None stands for the usual markers."""
    missing = missing.get("*") if isinstance(missing, Mapping) else missing
    texts, codes = column.distinct
    present = set(texts) - {"", *(MISSING if missing is None else missing)}
    country_codes = len(present) > 1 and all(len(t) == 2 and t.isupper() for t in present)
    if missing is None and country_codes and "NA" in texts:
        present.add("NA")
    labels = tuple(sorted(present))
    index = {label: code for code, label in enumerate(labels)}
    values = np.array([index.get(text, np.nan) for text in texts], dtype=float)
    return Column(column.name, "category", values[codes], column.cells, labels)


def one_spelling(column: Column, config: DataConfig) -> Column:
    """Labels that mean the same become one, spelt as most rows have it."""
    labels = column.labels
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(int), minlength=len(labels))
    # Among identifiers, case can be all that tells two apart.
    identifiers = len(labels) > max(2 * FEW_VALUES, counts.sum() / 2)
    if identifiers or fold(column.name) in map(fold, config.exact_labels):
        return column
    boolean = has_yes_and_no(labels) and None not in map(yes_or_no, labels)
    boolean &= not all(len(label) == 1 and label.isalpha() for label in labels)
    alike = defaultdict(list)
    for code in np.argsort(-counts, kind="stable"):
        alike[yes_or_no(labels[code]) if boolean else label_key(labels[code])].append(labels[code])
    merged = sorted(tuple(spellings) for spellings in alike.values() if len(spellings) > 1)
    # An alphabet in both cases is no slip of the hand.
    if not merged or sum(len(spellings[0]) == 1 for spellings in merged) > FEW_VALUES:
        return column
    kept = sorted(alike.values())
    codes = {label: code for code, spellings in enumerate(kept) for label in spellings}
    values = by_label(column, [codes[label] for label in labels])
    return replace(column, values=values, labels=tuple(s[0] for s in kept), merged=tuple(merged))


def is_zero_padded(column: Column) -> bool:
    """Whether whole numbers are written to one width, as codes are: 007 beside 112."""
    if column.kind != "number" or isinstance(column.cells, np.ndarray):
        return False
    if not pc.any(pc.match_substring_regex(column.cells, r"^\s*0\d+\s*$")).as_py():
        return False
    return (
        len({len(text) for text in column.distinct[0] if text.isdigit()}) == 1
        and not (column.values % 1 > 0).any()
    )


def labels_like(column: Column, labels: Sequence[str], config: DataConfig) -> Column:
    """As categories, of which none of these known labels is taken for a missing value."""
    markers = set(MISSING if config.markers is None else config.markers)
    if column.kind == "number" and markers.isdisjoint(labels):
        return as_kind(column, "category", config)
    return as_text(column, markers.difference(labels))


def codes_in(column: Column, labels: Sequence[str], config: DataConfig) -> Array:
    """Each row's index among known labels; `len(labels)` if unseen, NaN if missing."""
    column = labels_like(column, labels, config)
    codes = [len(labels) if i is None else i for i in find_label(labels, column.labels)]
    return by_label(column, codes)


def _read(column: Column, config: DataConfig) -> Column:
    """Numbers give one category each, in their order and in the file's shortest spelling."""
    if column.kind != "number" or column.strays or column.notation:
        return one_spelling(as_text(column, config.markers), config)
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
