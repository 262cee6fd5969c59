"""Match a column's cells to labels that are already known."""

from collections.abc import Sequence

from heldout.config.data import DataConfig
from heldout.data.columns import Column, as_kind, as_text, by_label
from heldout.data.names import Lookup
from heldout.data.numbers import MISSING, number
from heldout.stats.arrays import Array


def find_label(labels: Sequence[str], texts: Sequence[str]) -> list[int | None]:
    """Each text's index among the labels: as typed, in another case, or as the same number."""
    lookup = Lookup(labels)
    numbers = {number(label): index for index, label in enumerate(labels)}
    numbers.pop(None, None)
    found = [lookup.get(text) for text in texts]
    return [
        numbers.get(number(text)) if index is None else index
        for text, index in zip(texts, found, strict=True)
    ]


def codes_in(column: Column, labels: Sequence[str], config: DataConfig) -> Array:
    """Each row's index among the labels; `len(labels)` if unseen, NaN if missing."""
    markers = set(MISSING if config.missing is None else config.missing)
    if markers.isdisjoint(labels):
        column = as_kind(column, "category", config)
    else:
        column = as_text(column, markers.difference(labels))
    codes = [len(labels) if i is None else i for i in find_label(labels, column.labels)]
    return by_label(column, codes)
