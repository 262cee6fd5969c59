"""Statistics of one numeric target against its predictions."""

from functools import cached_property

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.statistic import Mean, Statistic, Sums

HUBER_DELTA = 1.0


def mse(truth: Array, predicted: Array) -> Statistic:
    return Mean((truth - predicted) ** 2)


def mae(truth: Array, predicted: Array) -> Statistic:
    return Mean(np.abs(truth - predicted))


def huber(truth: Array, predicted: Array) -> Statistic:
    error = np.abs(truth - predicted)
    inner = np.minimum(error, HUBER_DELTA)
    return Mean(inner * (error - inner / 2))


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


def r2(truth: Array, predicted: Array) -> Statistic:
    def formula(n: Array, y: Array, yy: Array, ee: Array) -> Array:
        return np.asarray(1 - ee / _scatter(n, y, yy))

    y = _shifted(truth)
    return Sums(np.array([np.ones(len(y)), y, y * y, (truth - predicted) ** 2]).T, formula)


def pearson(truth: Array, predicted: Array) -> Statistic:
    a, b = _shifted(truth), _shifted(predicted)
    return Sums(np.array([np.ones(len(a)), a, b, a * a, b * b, a * b]).T, correlation)


def correlation(n: Array, a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
    """Pearson's r from sums of values, squares and products."""
    scale = np.sqrt(_scatter(n, a, aa)) * np.sqrt(_scatter(n, b, bb))
    return np.asarray(np.clip((ab - a * b / n) / scale, -1, 1))


def _scatter(n: Array, total: Array, squares: Array) -> Array:
    """The sum of squares about the mean; NaN where only rounding is left of it."""
    scatter = squares - total * total / n
    return np.where(scatter > 1e-12 * squares, scatter, np.nan)


def _shifted(values: Array) -> Array:
    """Sums of squares lose their digits far from zero."""
    return np.asarray(values - values.mean())
