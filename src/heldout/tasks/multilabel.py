"""Several columns of the same two classes. `y` has a column of 0 and 1 for each."""

from collections.abc import Sequence

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array
from heldout.tasks.binary import has_two_values, two_classes
from heldout.tasks.classification import averaged_metrics, classification_task


def _read(columns: Sequence[Column], config: DataConfig, known: Array) -> tuple[str, ...]:
    if len(columns) < 2:
        raise HeldoutError(
            f"`data.task: {config.task}` does not fit {len(columns)} target column(s).",
            "List a column for each label under `data.target`, or change `data.task`.",
        )
    return two_classes(columns, config, known)


def _rarest_label(y: Array) -> Array:
    frequency = np.where(y == 1, y.sum(axis=0), np.inf)
    return np.where(y.any(axis=1), frequency.argmin(axis=1) + 1, 0)


MULTILABEL = classification_task(
    label="multi-label classification",
    read=_read,
    detect=lambda columns, _, known: all(has_two_values(column, known) for column in columns),
    metrics=lambda _: averaged_metrics({}, over="columns"),
    default_metric="auroc",
    figures=("label_confusion", "ranking", "calibration"),
    strata=_rarest_label,
    stratified_by="each row’s rarest label",
    has_positive_class=True,
    column_task="binary",
)
