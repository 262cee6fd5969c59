"""One column of two classes. `y` is 1 for the positive class and 0 for the other."""

from collections.abc import Sequence

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column
from heldout.data.columns.category import codes_in
from heldout.data.labels import find_label
from heldout.data.numbers import number
from heldout.data.positive_class import named_case
from heldout.errors import HeldoutError, suggest
from heldout.stats.arrays import Array
from heldout.stats.metrics import CLASSIFICATION
from heldout.tasks.classification import (
    class_counts,
    classification_task,
    read_labels,
    require_one_column,
    wrong_class_count,
)


def has_two_values(column: Column, known: Array) -> bool:
    return len(np.unique(column.values[known & ~np.isnan(column.values)])) <= 2


def two_classes(columns: Sequence[Column], config: DataConfig, known: Array) -> tuple[str, ...]:
    """The negative class, then the positive."""
    labels = (column := read_labels(columns, config)).labels
    if len(labels) > 2 and config.task is None and len(columns) == 1:
        raise HeldoutError(
            f"`data.split` leaves a class of {column.name!r} to the test rows alone; "
            f"the table has {class_counts(column)}.",
            "Correct the labels or the split, or set `data.task: multiclass`.",
        )
    if len(labels) != 2:
        raise wrong_class_count(column, "two")
    codes = np.concatenate([codes_in(c, labels, config)[known] for c in columns])
    positive = _positive(labels, codes, config.positive)
    return labels[1 - positive], labels[positive]


def _positive(labels: tuple[str, ...], codes: Array, named: str | None) -> int:
    """The one named; the one whose words say so; or, as a guess, the larger number or the rarer."""
    if named is not None:
        if (index := find_label(labels, [named])[0]) is None:
            raise HeldoutError(f"`data.positive` {named!r} is not a class.", suggest(named, labels))
        return index
    if (index := named_case(labels)) is not None:
        return index
    a, b = (number(label) for label in labels)
    if a is not None and b is not None:
        return int(b > a)
    return int((codes == 1).sum() <= (codes == 0).sum())


def _read(columns: Sequence[Column], config: DataConfig, known: Array) -> tuple[str, ...]:
    require_one_column(columns, config)
    return two_classes(columns, config, known)


BINARY = classification_task(
    label="binary classification",
    read=_read,
    detect=lambda columns, _, known: len(columns) == 1 and has_two_values(columns[0], known),
    metrics=lambda _: CLASSIFICATION,
    default_metric="auroc",
    figures=("confusion", "ranking", "calibration", "decision_curve"),
    has_positive_class=True,
)
