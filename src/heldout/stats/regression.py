"""Statistics of one numeric target against its predictions."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.statistic import FunctionOfSums, Mean, Statistic, extremes

HUBER_DELTA = 1.0
# How many root-mean-square errors out the pseudo-observation is. A sample that lacks its
# population's long tail still hints at it by its shape, which moves that row further out.
OUTLIER, PER_SKEWNESS, PER_KURTOSIS, MAX_OUTLIER = 3.25, 2.5, 7.0, 7.0
# Fisher's scale lengthens the low side of a correlation as well.
MAX_OUTLIER_FOR_CORRELATION = 5.5


def _mean_of(loss: Callable[[Array], Array], errors: Array) -> Statistic:
    return Mean(loss(errors), lambda: (float(loss(_outlier(errors))),))


def _outlier(errors: Array, limit: float = MAX_OUTLIER) -> Array:
    centred = _centred(errors)
    standard = centred / (centred.std() or 1)
    squares = standard * standard
    skewness = np.mean(squares * standard)
    # The smaller the sample, the more it understates the kurtosis.
    excess = max(np.mean(squares * squares) - 3, 0) / len(errors) ** 0.25
    distance = min(math.hypot(OUTLIER, PER_SKEWNESS * skewness, PER_KURTOSIS * excess), limit)
    return np.asarray(distance * np.sqrt(np.mean(errors * errors)))


def mse(truth: Array, predicted: Array) -> Statistic:
    return _mean_of(np.square, truth - predicted)


def mae(truth: Array, predicted: Array) -> Statistic:
    return _mean_of(np.abs, truth - predicted)


def huber(truth: Array, predicted: Array) -> Statistic:
    def loss(errors: Array) -> Array:
        inner = np.minimum(np.abs(errors), HUBER_DELTA)
        return np.asarray(inner * (np.abs(errors) - inner / 2))

    return _mean_of(loss, truth - predicted)


class Rmse(Statistic):
    def __init__(self, truth: Array, predicted: Array) -> None:
        self.rows, self.squared = len(truth), mse(truth, predicted)

    @cached_property
    def value(self) -> float:
        return float(np.sqrt(self.squared.value))

    def at(self, weights: Array) -> Array:
        return np.asarray(np.sqrt(self.squared.at(weights)))

    def changes(self) -> Array:
        # Linear in the MSE's, so that the two intervals are square and root of each other.
        return self.squared.changes() / (2 * self.value)

    def pseudo_observation(self) -> tuple[float, float]:
        return extremes(np.array(self.squared.pseudo_observation()) / (2 * self.value))


def r2(truth: Array, predicted: Array) -> Statistic:
    def formula(n: Array, y: Array, yy: Array, ee: Array) -> Array:
        return np.asarray(1 - ee / _scatter(n, y, yy))

    def terms(y: Array, errors: Array) -> Array:
        return np.array([np.ones(len(y)), y, y * y, errors * errors]).T

    errors = truth - predicted
    outlier = _outlier(errors)[None]
    return FunctionOfSums(terms(_centred(truth), errors), formula, terms(outlier, outlier))


def pearson(truth: Array, predicted: Array) -> Statistic:
    def terms(a: Array, b: Array) -> Array:
        return np.array([np.ones(len(a)), a, b, a * a, b * b, a * b]).T

    a, b = _centred(truth), _centred(predicted)
    outlier = _outlier(a - b * (a @ b) / (b @ b or 1), MAX_OUTLIER_FOR_CORRELATION)
    return FunctionOfSums(terms(a, b), correlation, terms(outlier[None], np.zeros(1)))


def correlation(n: Array, a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
    """Pearson's r from sums of values, squares and products."""
    scale = np.sqrt(_scatter(n, a, aa)) * np.sqrt(_scatter(n, b, bb))
    return np.asarray(np.clip((ab - a * b / n) / scale, -1, 1))


def _scatter(n: Array, total: Array, squares: Array) -> Array:
    """The sum of squares about the mean; NaN where only rounding is left of it."""
    scatter = squares - total * total / n
    return np.where(scatter > 1e-12 * squares, scatter, np.nan)


def _centred(values: Array) -> Array:
    """Sums of squares lose their digits far from zero."""
    return np.asarray(values - values.mean())
