"""One or more columns of numbers.

Splits are not stratified: slicing the target would make the test rows more alike than a new
sample, which the intervals assume they are.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column, as_kind, strictly
from heldout.errors import HeldoutError
from heldout.stats import metrics
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target
from heldout.tasks import Task


def _detect(columns: Sequence[Column], config: DataConfig, known: Array) -> bool:
    return len(columns) == 1 or all(column.kind == "number" for column in columns)


def _read(columns: Sequence[Column], config: DataConfig, known: Array) -> tuple[str, ...]:
    if not columns:
        raise HeldoutError("The config lacks `data.target`.", "Name the column to predict.")
    if config.positive is not None:
        raise HeldoutError(
            f"`data.positive` needs two classes, but {columns[0].name!r} is a regression target.",
            "Remove `data.positive`, or correct the labels so that there are two.",
        )
    return ()


def _encode(columns: Sequence[Column], target: Target, config: DataConfig) -> Array:
    numbers = (strictly(as_kind(column, "number", config), "The target") for column in columns)
    return np.column_stack([column.values for column in numbers])


def _metrics(target: Target) -> Sequence[metrics.Metric]:
    if not target.is_multioutput:
        return metrics.REGRESSION
    return [replace(metric, over="columns", by_class=True) for metric in metrics.REGRESSION]


REGRESSION = Task(
    label="regression",
    estimator_type="regressor",
    read=_read,
    encode=_encode,
    detect=_detect,
    metrics=_metrics,
    default_metric="rmse",
    learners=("ridge", "lasso", "spline", "knn", "kernel", "extra_trees", "lightgbm", "ensemble"),
    baseline="sklearn.dummy.DummyRegressor",
    baseline_predicts="mean",
    figures=("residuals",),
)
