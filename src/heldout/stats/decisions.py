"""Statistics of predicted classes."""

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.statistic import Mean, Statistic, extremes


def accuracy(truth: Array, predicted: Array) -> Statistic:
    """With several labels, a row is right only when all of them are."""
    return Mean(_right(truth, predicted), lambda: (0, 1))


def error_rate(truth: Array, predicted: Array) -> Statistic:
    return Mean(~_right(truth, predicted), lambda: (0, 1))


def _right(truth: Array, predicted: Array) -> Array:
    return np.asarray((truth == predicted).reshape(len(truth), -1).all(axis=1))


def recall(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    return np.asarray(tp / (tp + fn))


def specificity(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    return np.asarray(tn / (tn + fp))


def precision(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    return np.asarray(tp / (tp + fp))


def precision_or_zero(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    """For averages, which would be biased upwards if they left out the classes that it ignores."""
    return np.where((tp + fp == 0) & (fn > 0), 0, precision(tn, fp, fn, tp))


def f1(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    return np.asarray(2 * tp / (2 * tp + fp + fn))


def balanced_accuracy(*table: Array) -> Array:
    return np.asarray((recall(*table) + specificity(*table)) / 2)


def mcc(tn: Array, fp: Array, fn: Array, tp: Array) -> Array:
    return _or_zero(tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def _or_zero(covariance: Array, variances: Array) -> Array:
    """A constant prediction has an MCC of 0, which is the limit as it nears constancy."""
    return np.where(variances > 0, covariance / np.sqrt(variances), 0)


class MulticlassMcc(Statistic):
    """Gorodkin's correlation between the true and the predicted class."""

    def __init__(self, truth: Array, predicted: Array) -> None:
        self.rows, self.right = len(truth), (truth == predicted).astype(float)
        self.truth, self.predicted = truth.astype(np.intp), predicted.astype(np.intp)
        self.classes = int(max(truth.max(), predicted.max())) + 1

    def at(self, weights: Array) -> Array:
        t, p = self._totals(self.truth, weights), self._totals(self.predicted, weights)
        products = (np.einsum("ij,ij->i", *pair) for pair in ((t, p), (t, t), (p, p)))
        return self._formula(weights.sum(axis=1), weights @ self.right, *products)

    def changes(self) -> Array:
        return self.value - self._after(-1, self.truth, self.predicted)

    def pseudo_observation(self) -> tuple[float, float]:
        truth, predicted = np.indices((self.classes, self.classes)).reshape(2, -1)
        return extremes(self._after(1, truth, predicted) - self.value)

    def _after(self, step: int, truth: Array, predicted: Array) -> Array:
        """The value once each given row, alone, is added (1) or removed (−1)."""
        t, p = (np.bincount(c, minlength=self.classes) * 1.0 for c in (self.truth, self.predicted))
        right = truth == predicted
        return self._formula(
            t.sum() + step,
            self.right.sum() + step * right,
            t @ p + step * (p[truth] + t[predicted]) + right,
            t @ t + 2 * step * t[truth] + 1,
            p @ p + 2 * step * p[predicted] + 1,
        )

    def _totals(self, classes: Array, weights: Array) -> Array:
        slots = np.arange(len(weights))[:, None] * self.classes + classes
        totals = np.bincount(slots.ravel(), weights.ravel(), len(weights) * self.classes)
        return totals.reshape(len(weights), -1)

    @staticmethod
    def _formula(n: Array, right: Array, tp: Array, tt: Array, pp: Array) -> Array:
        return _or_zero(right * n - tp, (n * n - tt) * (n * n - pp))
