"""A metric bound to its rows: its value, its value under any weights, and its jackknife."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from heldout.stats.arrays import Array

# Row kinds of a two-class confusion table, in the order of 2 × truth + predicted.
CELLS = np.eye(4)


class Statistic(ABC):
    """Undefined values are NaN; callers silence NumPy's warnings about them."""

    rows: int
    shrinks_pseudo_observation = False  # Whether it is a prior, which the observed rows update.

    @abstractmethod
    def at(self, weights: Array) -> Array:
        """The values when rows count `weights` times: (draws, rows) to (draws,)."""

    @abstractmethod
    def changes(self) -> Array:
        """The jackknife: for each row, the value with it minus the value without it."""

    @cached_property
    def value(self) -> float:
        return float(self.at(np.ones((1, self.rows)))[0])

    def pseudo_observation(self) -> tuple[float, float]:
        """How far down and up one more row could move the value, whether or not one was seen."""
        return 0.0, 0.0


class FunctionOfSums(Statistic):
    """A function of the column sums of `terms`, a line per row; `unseen` are pseudo-rows."""

    def __init__(self, terms: Array, formula: Callable[..., Array], unseen: Array) -> None:
        self.rows, self.terms, self.formula, self.unseen = len(terms), terms, formula, unseen

    def at(self, weights: Array) -> Array:
        return self.formula(*(weights @ self.terms).T)

    def changes(self) -> Array:
        return np.asarray(self.value - self.formula(*(self.terms.sum(axis=0) - self.terms).T))

    def pseudo_observation(self) -> tuple[float, float]:
        return extremes(self.formula(*(self.terms.sum(axis=0) + self.unseen).T) - self.value)


class Mean(Statistic):
    """The mean of a value per row. `unseen` gives values that rows could take but may not have."""

    def __init__(self, terms: Array, unseen: Callable[[], tuple[float, ...]] = tuple) -> None:
        self.rows, self.terms, self.unseen = len(terms), terms.astype(float), unseen

    @cached_property
    def value(self) -> float:
        return float(self.terms.sum() / self.rows)

    def at(self, weights: Array) -> Array:
        # A product with ones is several times as fast as NumPy's sum.
        return np.asarray(weights @ self.terms / (weights @ self._ones))

    @cached_property
    def _ones(self) -> Array:
        return np.ones(self.rows)

    def changes(self) -> Array:
        return np.asarray((self.terms - self.value) / (self.rows - 1))

    def pseudo_observation(self) -> tuple[float, float]:
        return extremes((np.array(self.unseen()) - self.value) / (self.rows + 1))


class ConfusionStatistic(Statistic):
    """A function of a two-class confusion table: `formula(tn, fp, fn, tp)`."""

    def __init__(self, truth: Array, predicted: Array, formula: Callable[..., Array]) -> None:
        self.rows, self.formula = len(truth), formula
        self.cell = 2 * truth.astype(np.intp) + predicted.astype(np.intp)
        self.table = np.bincount(self.cell, minlength=4).astype(float)

    @cached_property
    def value(self) -> float:
        return float(self.formula(*self.table))

    def at(self, weights: Array) -> Array:
        return self.formula(*(weights @ CELLS[self.cell]).T)

    def changes(self) -> Array:
        return np.asarray(self.value - self.formula(*(self.table - CELLS).T))[self.cell]

    def pseudo_observation(self) -> tuple[float, float]:
        return extremes(self.formula(*(self.table + CELLS).T) - self.value)


def extremes(moves: Array) -> tuple[float, float]:
    """The sizes of the largest move down and the largest move up."""
    return -float(np.fmin.reduce(moves, initial=0.0)), float(np.fmax.reduce(moves, initial=0.0))
