"""What an estimator is fitted on, and what its outputs mean there."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from heldout.data.table import Table
from heldout.protocol.fitting.classes import kind
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, Target

# These predict their most probable class, so one call gives both answers.
MOST_PROBABLE = ("KNeighbors", "RandomForest", "ExtraTrees", "HistGradient", "Logistic", "Dummy")
# The decision score of a class that a fit never saw; finite, so that it can be calibrated.
UNSEEN = -100.0


@dataclass(frozen=True)
class Problem:
    """Encoded rows and their target. `rows` is the table behind them, for inner splits."""

    x: Array
    y: Array
    target: Target
    rows: Table
    seed: int = 0
    gap: float = 0

    @property
    def classes(self) -> Array:
        """The classes that these rows hold, which may be fewer than the target's."""
        return np.flatnonzero(np.bincount(self.y.astype(int, copy=False)))

    @property
    def has_one_class(self) -> bool:
        return self.target.task != "regression" and self.y.ndim == 1 and not np.ptp(self.y)

    def by_target(self) -> list[Self]:
        target = one_of(self.target)
        return [replace(self, y=np.ascontiguousarray(y), target=target) for y in self.y.T]


def one_of(target: Target) -> Target:
    """The meaning of one column out of several."""
    task = "binary" if target.task == "multilabel" else target.task
    return Target(task, target.columns[:1], target.classes)


def read(estimator: Any, x: Array, target: Target, needs: str = "scores") -> Predictions:
    """A fitted estimator's predictions; without its scores if only `labels` are needed."""
    if target.task == "regression":
        predicted = np.asarray(estimator.predict(x), dtype=float)
        return Predictions(predicted if len(target.columns) > 1 else predicted.reshape(len(x)))
    probabilistic = hasattr(estimator, "predict_proba")
    method = "predict_proba" if probabilistic else "decision_function"
    if needs == "labels" or not hasattr(estimator, method):
        return Predictions(_labels(estimator, x, target))
    scores = getattr(estimator, method)(x)
    classes = getattr(estimator, "classes_", np.arange(len(target.classes)))
    predictions = classified(scores, classes, target, probabilistic)
    if probabilistic and kind(type(estimator)).startswith(MOST_PROBABLE):
        return predictions
    return replace(predictions, predicted=_labels(estimator, x, target))


def _labels(estimator: Any, x: Array, target: Target) -> Array:
    predicted = np.asarray(estimator.predict(x))
    if not np.isin(predicted, np.arange(len(target.classes))).all():
        raise ValueError("The estimator predicts values that are not classes.")
    return predicted.astype(int).reshape((len(x), -1) if target.task == "multilabel" else len(x))


def classified(scores: Any, classes: Any, target: Target, probabilistic: bool) -> Predictions:
    """Predictions from scores for the `classes` that a fit saw, laid out as scikit-learn does."""
    if target.task == "multilabel":
        if not isinstance(scores, list):
            return Predictions((scores > 0.5).astype(int), scores, True)
        pairs = zip(scores, classes, strict=True)
        return side_by_side([classified(*pair, one_of(target), True) for pair in pairs])
    scores, classes = np.asarray(scores, dtype=float), np.asarray(classes, dtype=int)
    if scores.ndim == 1:
        scores = np.column_stack([1 - scores if probabilistic else -scores, scores])
    if scores.shape[1] != len(classes):
        raise ValueError(
            f"The estimator gives {scores.shape[1]} scores for {len(classes)} classes."
        )
    predicted = classes[scores.argmax(axis=1)]
    if len(classes) < len(target.classes):
        complete = np.full((len(scores), len(target.classes)), 0.0 if probabilistic else UNSEEN)
        complete[:, classes] = scores
        scores = complete
    return Predictions(
        predicted, scores[:, 1] if target.task == "binary" else scores, probabilistic
    )


def side_by_side(columns: list[Predictions]) -> Predictions:
    """One model for each of several targets, as if they were a single model."""
    predicted = np.column_stack([column.predicted for column in columns])
    scores = [column.scores for column in columns if column.scores is not None]
    if len(scores) < len(columns):
        return Predictions(predicted)
    return Predictions(predicted, np.column_stack(scores), all(c.probabilistic for c in columns))


def finite(predictions: Predictions) -> Predictions:
    for values in (predictions.predicted, predictions.scores):
        if values is not None and not np.isfinite(values).all():
            raise ValueError("The model's predictions are not finite.")
    return predictions
