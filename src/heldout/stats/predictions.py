"""What is predicted, what a model said, and the test rows on which the two meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from heldout.config.registries import TASKS
from heldout.stats.arrays import Array
from heldout.stats.units import Units

if TYPE_CHECKING:
    from heldout.tasks import Task

BASELINE = "baseline"


@dataclass(frozen=True)
class Target:
    """The meaning of `y`, which is (rows,) or, for several columns, (rows, columns).

    Classes are held as indices into `classes`. Ask the traits, not the task's name, so that a
    task from another package is served too.
    """

    task: str
    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()

    @property
    def kind(self) -> "Task":
        return TASKS[self.task]

    @property
    def is_classification(self) -> bool:
        return bool(self.classes)

    @property
    def is_regression(self) -> bool:
        return self.kind.estimator_type == "regressor"

    @property
    def is_multioutput(self) -> bool:
        return len(self.columns) > 1

    @property
    def is_single_label(self) -> bool:
        """Whether each row has one class."""
        return self.is_classification and not self.is_multioutput

    @property
    def is_binary(self) -> bool:
        """Whether a row has one score, for the positive class."""
        return self.is_single_label and self.kind.has_positive_class

    @property
    def is_multiclass(self) -> bool:
        """Whether a row has a score for each class."""
        return self.is_single_label and not self.kind.has_positive_class

    @property
    def is_multilabel(self) -> bool:
        """Whether a row has a score for each column."""
        return self.is_classification and self.is_multioutput

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.kind.has_positive_class else None

    def one_column(self) -> "Target":
        """The meaning of one column out of several."""
        return Target(self.kind.column_task or self.task, self.columns[:1], self.classes)


@dataclass(frozen=True)
class Predictions:
    """Decisions, shaped like `y`, and the probabilities or decision scores behind them.

    `scores` is (n,) for binary, (n, classes) for multiclass and (n, columns) for multilabel;
    None for regression and for a classifier that gives only labels.
    """

    predicted: Array
    scores: Array | None = None
    probabilistic: bool = False


@dataclass(frozen=True)
class Evaluation:
    """Every algorithm's predictions on one set of test rows.

    A study has one; nested cross-validation has one per outer fold and repeat.
    `stratified_from` counts the rows whose class shares the test rows were made to match; it is
    0 when the user chose the test rows.
    """

    truth: Array
    units: Units
    row: Array
    predictions: dict[str, Predictions]
    chosen: str
    fitted_rows: int
    repeat: int = 0
    extra: dict[str, Array] = field(default_factory=dict)
    stratified_from: int = 0


def rows_of(predictions: Predictions, rows: Array | slice) -> Predictions:
    scores = None if predictions.scores is None else predictions.scores[rows]
    return replace(predictions, predicted=predictions.predicted[rows], scores=scores)


def joined(parts: Sequence[Predictions]) -> Predictions:
    scores = [part.scores for part in parts if part.scores is not None]
    return Predictions(
        np.concatenate([part.predicted for part in parts]),
        np.concatenate(scores) if len(scores) == len(parts) else None,
        all(part.probabilistic for part in parts),
    )
