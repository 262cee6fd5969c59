"""From what an estimator returns to `Predictions`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, Target

# These predict their most probable class, so one call gives both answers.
MOST_PROBABLE = ("KNeighbors", "RandomForest", "ExtraTrees", "HistGradient", "Logistic", "Dummy")
# The decision score of a class that a fit never saw; finite, so that it can be calibrated.
UNSEEN_SCORE = -100.0
METHODS = ("predict_proba", "decision_function", "predict")


def sklearn_name(estimator: Any) -> str:
    """The name of the class if it is scikit-learn's own, and empty for any other."""
    cls = type(estimator)
    return cls.__name__ if cls.__module__.startswith("sklearn.") else ""


@dataclass(frozen=True)
class OutputFormat:
    """The numbers of classes (0 for numbers) and of target columns.

    With `positive_only`, a column has one score, for the second of two classes. Unlike a
    `Target` this needs no registry, so an exported model can hold it.
    """

    classes: int
    columns: int
    positive_only: bool

    @classmethod
    def of(cls, target: Target) -> OutputFormat:
        return cls(len(target.classes), len(target.columns), target.positive is not None)

    def one_column(self) -> OutputFormat:
        return replace(self, columns=1)

    def read(self, estimator: Any, x: Any, needs: str = "scores") -> Predictions:
        """A fitted estimator's predictions; without its scores if only `labels` are needed."""
        method = self.method(estimator)
        if needs == "labels" or method == "predict":
            return Predictions(self._predicted(estimator, x))
        classes = getattr(estimator, "classes_", np.arange(self.classes))
        found = self.from_scores(getattr(estimator, method)(x), classes, method == "predict_proba")
        if found.probabilistic and sklearn_name(estimator).startswith(MOST_PROBABLE):
            return found
        return replace(found, predicted=self._predicted(estimator, x))

    def method(self, estimator: Any) -> str:
        """The most informative way to ask the estimator."""
        return next(
            m for m in METHODS if m == "predict" or (self.classes and hasattr(estimator, m))
        )

    def from_scores(self, scores: Any, classes: Any, probabilistic: bool) -> Predictions:
        """From scores for the `classes` that a fit saw, laid out as scikit-learn does."""
        if self.columns > 1:
            if not isinstance(scores, list):
                return Predictions(
                    (scores > 0.5 * probabilistic).astype(int), scores, probabilistic
                )
            pairs = zip(scores, classes, strict=True)
            return side_by_side([self.one_column().from_scores(*pair, True) for pair in pairs])
        scores, classes = np.asarray(scores, dtype=float), np.asarray(classes, dtype=int)
        if scores.ndim == 1:
            scores = np.column_stack([1 - scores if probabilistic else -scores, scores])
        if scores.shape[1] != len(classes):
            raise ValueError(
                f"The estimator gives {scores.shape[1]} scores for {len(classes)} classes."
            )
        complete = np.full((len(scores), self.classes), 0.0 if probabilistic else UNSEEN_SCORE)
        complete[:, classes] = scores
        predicted = classes[scores.argmax(axis=1)]
        return Predictions(
            predicted, complete[:, 1] if self.positive_only else complete, probabilistic
        )

    def _predicted(self, estimator: Any, x: Any) -> Array:
        shape = (x.shape[0], self.columns) if self.columns > 1 else x.shape[0]
        predicted = np.asarray(estimator.predict(x)).reshape(shape)
        if not self.classes:
            return predicted.astype(float)
        if not np.isin(predicted, np.arange(self.classes)).all():
            raise ValueError("The estimator predicts values that are not classes.")
        return predicted.astype(int)


def side_by_side(columns: list[Predictions]) -> Predictions:
    """One model for each of several targets, as if they were a single model."""
    if len(columns) == 1:
        return columns[0]
    predicted = np.column_stack([column.predicted for column in columns])
    scores = [column.scores for column in columns if column.scores is not None]
    if len(scores) < len(columns):
        return Predictions(predicted)
    return Predictions(predicted, np.column_stack(scores), all(c.probabilistic for c in columns))


def scores_by_class(predictions: Predictions) -> Array:
    """A column for each class, also where only the positive one's score is held."""
    scores = np.asarray(predictions.scores)
    if scores.ndim > 1:
        return scores
    return np.column_stack([1 - scores if predictions.probabilistic else -scores, scores])
