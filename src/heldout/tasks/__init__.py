"""What differs from one kind of target to another. `config.registries.TASKS` lists the tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column
from heldout.stats.arrays import Array
from heldout.stats.metric import Metric
from heldout.stats.predictions import Target


def one_stratum(y: Array) -> Array:
    return np.zeros(len(y), dtype=int)


@dataclass(frozen=True, kw_only=True)
class Task:
    """A kind of prediction problem, reached as `target.kind`.

    To make one, build it whole or change a built-in one with `dataclasses.replace`.

    Attributes
    ----------
    label
        Its name in the report.
    estimator_type
        scikit-learn's tag for the estimators that fit it, such as "classifier" or "regressor".
    read
        From the target's columns, the config and a mask of the rows that may be consulted, the
        classes in order, or none. It raises `HeldoutError` if the columns do not suit the task.
    encode
        The target's values as floats of shape (rows, columns), with NaN where one is missing.
        It also reads the labels of new rows.
    detect
        Whether to assume this task when `data.task` is left out. It takes what `read` takes.
    metrics, default_metric
        The metrics that are reported, and the name of the one that ranks models by default.
    learners
        The names of the learners that run when the config names none.
    baseline, baseline_predicts
        The import path of an estimator that ignores the features, and what it predicts, in words.
    figures
        The names of the report's diagnostic figures.
    strata, stratified_by
        From `y`, an integer per row that splits keep in proportion; and the same in words.
    has_positive_class
        Whether there are two classes, of which the second is the one that a score is for.
    column_task
        The task of one target column on its own, where that is another.
    """

    label: str
    estimator_type: str
    read: Callable[[Sequence[Column], DataConfig, Array], tuple[str, ...]]
    encode: Callable[[Sequence[Column], Target, DataConfig], Array]
    detect: Callable[[Sequence[Column], DataConfig, Array], bool] = lambda *_: False
    metrics: Callable[[Target], Sequence[Metric]]
    default_metric: str
    learners: tuple[str, ...]
    baseline: str
    baseline_predicts: str
    figures: tuple[str, ...] = ()
    strata: Callable[[Array], Array] = one_stratum
    stratified_by: str | None = None
    has_positive_class: bool = False
    column_task: str | None = None
