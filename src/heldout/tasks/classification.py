"""What the classification tasks share: reading classes, and averaging metrics over them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column, as_kind
from heldout.data.columns.category import codes_in
from heldout.data.limits import MAX_CLASSES
from heldout.data.names import listing
from heldout.data.numbers import NO_NUMBER
from heldout.errors import HeldoutError
from heldout.stats import decisions
from heldout.stats.arrays import Array
from heldout.stats.metrics import CLASSIFICATION, Metric, complement_of, from_counts
from heldout.stats.predictions import Target
from heldout.tasks import Task

Changes = dict[str, dict[str, Any]]

NOT_AVERAGED: dict[str, Any] = {"over": "whole", "by_class": False}
_WHEN_AVERAGED: Changes = {
    "accuracy": NOT_AVERAGED,
    "zero_one_loss": NOT_AVERAGED,
    "precision": {"bind": from_counts(decisions.precision_or_zero)},
    "false_discovery_rate": {"bind": complement_of(decisions.precision_or_zero)},
}


def averaged_metrics(changes: Changes, **averaging: Any) -> list[Metric]:
    """Each metric as a mean over classes or labels, except as `changes` says by name."""
    changes, averaging = _WHEN_AVERAGED | changes, averaging | {"by_class": True}
    return [
        replace(metric, **averaging | changes.get(metric.name, {})) for metric in CLASSIFICATION
    ]


def require_one_column(columns: Sequence[Column], config: DataConfig) -> None:
    if len(columns) != 1:
        raise HeldoutError(
            f"`data.task: {config.task}` does not fit {len(columns)} target columns.",
            "Name one under `data.target`. Several are `multilabel` or `regression`.",
        )


def read_labels(columns: Sequence[Column], config: DataConfig) -> Column:
    """The target column with the most classes, as categories."""
    column = max((as_kind(c, "category", config) for c in columns), key=lambda c: len(c.labels))
    if (count := len(column.labels)) > MAX_CLASSES:
        raise HeldoutError(
            f"The target {column.name!r} has {count:,} classes; the limit is {MAX_CLASSES:,}.",
            "Check `data.target`, merge classes, or set `data.task: regression` for numbers.",
        )
    return column


def class_counts(column: Column) -> str:
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(int))
    return listing([f"{name!r} ({n:,})" for name, n in zip(column.labels, counts, strict=True)])


def wrong_class_count(column: Column, needed: str) -> HeldoutError:
    return HeldoutError(
        f"This task needs {needed} classes, but {column.name!r} has {class_counts(column)}.",
        f"If a blank means no, set `data.replace: {{{column.name!r}: {{'': 0}}}}`."
        if len(column.labels) == 1 and np.isnan(column.values).any()
        else "Correct the labels, or change `data.target` or `data.task`.",
    )


def _encode(columns: Sequence[Column], target: Target, config: DataConfig) -> Array:
    codes = [codes_in(column, target.classes, config).astype(float) for column in columns]
    for column, values in zip(columns, codes, strict=True):
        if config.markers is None and (values == len(target.classes)).any():
            texts, rows = column.distinct
            gaps = np.array([text.casefold() in NO_NUMBER for text in texts])[rows]
            values[gaps & (values == len(target.classes))] = np.nan
        if len(unknown := np.flatnonzero(values == len(target.classes))):
            raise HeldoutError(
                f"In row {unknown[0] + 1}, {column.name!r} is none of the study's classes "
                f"({listing(target.classes)}).",
                "Correct or remove the rows of other classes.",
            )
    return np.column_stack(codes)


classification_task = partial(
    Task,
    estimator_type="classifier",
    encode=_encode,
    learners=("logistic", "spline", "knn", "kernel", "extra_trees", "lightgbm", "ensemble"),
    baseline="sklearn.dummy.DummyClassifier",
    baseline_predicts="class shares",
    strata=np.asarray,
    stratified_by="class",
)
