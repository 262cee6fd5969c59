"""One column of several classes. `y` holds indices into the classes."""

from collections.abc import Sequence

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import FEW_VALUES, Column
from heldout.errors import HeldoutError
from heldout.stats import decisions
from heldout.stats.arrays import Array
from heldout.stats.metrics import from_counts
from heldout.tasks.classification import (
    NOT_AVERAGED,
    Changes,
    averaged_metrics,
    class_counts,
    classification_task,
    read_labels,
    require_one_column,
    wrong_class_count,
)

_CHANGES: Changes = {
    **dict.fromkeys(["log_loss", "kl_divergence", "hinge", "drawn_accuracy"], NOT_AVERAGED),
    "balanced_accuracy": {"bind": from_counts(decisions.recall), "by_class": False},
    "mcc": NOT_AVERAGED | {"bind": decisions.MulticlassMcc},
    "brier": NOT_AVERAGED | {"bounds": (0, 2)},
}


def _holds_classes(column: Column, known: Array) -> bool:
    if column.is_coded or column.nominal:
        return True
    seen = column.values[known & ~np.isnan(column.values)]
    values, counts = np.unique(seen, return_counts=True)
    if (values != np.floor(values)).any() or len(values) > len(seen) / 2:
        return False
    # Many whole numbers are classes only if they run on from 0 or 1 and are evenly used.
    numbered = values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values) <= 50
    even = counts.min() >= max(5, counts.max() / 2)
    return bool(len(values) <= FEW_VALUES or (numbered and even))


def _read(columns: Sequence[Column], config: DataConfig, known: Array) -> tuple[str, ...]:
    require_one_column(columns, config)
    column = read_labels(columns, config)
    if config.positive is not None:
        raise HeldoutError(
            f"`data.positive` needs two classes, but {column.name!r} is a multiclass target: "
            f"{class_counts(column)}.",
            "Remove `data.positive`, or correct the labels so that there are two.",
        )
    if len(column.labels) < 2:
        raise wrong_class_count(column, "two or more")
    return column.labels


MULTICLASS = classification_task(
    label="multiclass classification",
    read=_read,
    detect=lambda columns, _, known: len(columns) == 1 and _holds_classes(columns[0], known),
    metrics=lambda target: averaged_metrics(_CHANGES, over="classes", classes=len(target.classes)),
    default_metric="balanced_accuracy",
    figures=("confusion", "ranking", "calibration"),
)
