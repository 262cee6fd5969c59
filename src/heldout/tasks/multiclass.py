"""One column of several classes. `y` holds indices into the classes."""

from collections.abc import Sequence

from heldout.config.data import DataConfig
from heldout.data.columns import Column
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
from heldout.tasks.whole_numbers import holds_codes

_CHANGES: Changes = {
    **dict.fromkeys(["log_loss", "kl_divergence", "hinge", "drawn_accuracy"], NOT_AVERAGED),
    "balanced_accuracy": {"bind": from_counts(decisions.recall), "by_class": False},
    "mcc": NOT_AVERAGED | {"bind": decisions.MulticlassMcc},
    "brier": NOT_AVERAGED | {"bounds": (0, 2)},
}


def _holds_classes(column: Column, known: Array) -> bool:
    return column.is_coded or column.nominal or holds_codes(column, known)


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
