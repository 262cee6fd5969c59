"""Statistics of probabilities and decision scores: (rows,) for two classes, or (rows, classes)."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.statistic import Mean, Statistic

EPSILON = float(np.finfo(float).eps)
NEWTON_STEPS = 50


class _MeanLoss(Mean):
    shrinks_pseudo_observation = True


def mean_of(loss: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Statistic]:
    """A mean loss. Its pseudo-observation is a typical row with another class."""

    def bind(truth: Array, scores: Array) -> Statistic:
        truth, classes = truth.astype(np.intp), 2 if scores.ndim == 1 else scores.shape[1]
        other = (truth + 1) % classes
        return _MeanLoss(loss(truth, scores), lambda: (loss(other, scores).mean(),))

    return bind


def of_truth(truth: Array, probabilities: Array) -> Array:
    """What was given to the true class: the chance that a class drawn from the model is right."""
    if probabilities.ndim == 1:
        return np.where(truth, probabilities, 1 - probabilities)
    return np.asarray(probabilities[np.arange(len(truth)), truth])


def log_loss(truth: Array, probabilities: Array) -> Array:
    return np.asarray(-np.log(np.clip(of_truth(truth, probabilities), EPSILON, 1 - EPSILON)))


def brier(truth: Array, probabilities: Array) -> Array:
    if probabilities.ndim == 1:
        return np.asarray((truth - probabilities) ** 2)
    squares = np.einsum("ij,ij->i", probabilities, probabilities)
    return np.asarray(np.maximum(squares - 2 * of_truth(truth, probabilities) + 1, 0))


def hinge(truth: Array, margins: Array) -> Array:
    """For several classes, Crammer and Singer's: the margin over the strongest rival."""
    if margins.ndim == 1:
        return np.asarray(np.maximum(0, 1 - (2 * truth - 1) * margins))
    rival = margins.max(
        axis=1, where=np.arange(margins.shape[1]) != truth[:, None], initial=-np.inf
    )
    return np.asarray(np.maximum(0, 1 - of_truth(truth, margins) + rival))


def log_odds(probabilities: Array) -> Array:
    """The decision scores of the logistic or softmax model that gives these probabilities."""
    p = np.clip(probabilities, EPSILON, 1 - EPSILON)
    return np.asarray(np.log(p / (1 - p) if p.ndim == 1 else p))


class CalibrationSlope(Statistic):
    """The slope of a logistic regression of the truth on the log-odds (Cox, 1958); 1 is ideal.

    It is undefined when the scores separate the classes.
    """

    def __init__(self, truth: Array, probabilities: Array) -> None:
        self.rows, self.y = len(truth), truth.astype(float)
        x = log_odds(probabilities)
        self.powers = np.array([np.ones(len(x)), x, x * x]).T
        self.x = self.powers[:, 1]

    @cached_property
    def value(self) -> float:
        return float(self._line[1, 0])

    @cached_property
    def _line(self) -> Array:
        return self._fit(np.ones((1, self.rows)))

    def at(self, weights: Array) -> Array:
        return np.asarray(self._fit(weights)[1])

    def changes(self) -> Array:
        """One Newton step from the fit on all rows (Pregibon, 1981)."""
        p = self._fitted(self._line)[0]
        a, b, c = (p * (1 - p)) @ self.powers
        leverage = p * (1 - p) * (self.powers @ [c, -2 * b, a]) / (a * c - b * b)
        return np.asarray((a * self.x - b) * (self.y - p) / (a * c - b * b) / (1 - leverage))

    def pseudo_observation(self) -> tuple[float, float]:
        # The slope rests on the few rows where the classes overlap; with one fewer it is steeper.
        p = self._fitted(self._line)[0]
        return 0.0, abs(self.value) / float(p @ (1 - p))

    def _fitted(self, line: Array) -> Array:
        return np.asarray(1 / (1 + np.exp(-line.T @ self.powers[:, :2].T)))

    def _fit(self, weights: Array) -> Array:
        """Intercepts and slopes by Newton's method, from a flat line, whence it is steady."""
        cases, controls = (np.where(weights * y > 0, self.x, np.nan) for y in (self.y, 1 - self.y))
        overlap = np.fmin.reduce(cases, axis=1) < np.fmax.reduce(controls, axis=1)
        overlap &= np.fmin.reduce(controls, axis=1) < np.fmax.reduce(cases, axis=1)
        line = np.tile(np.where(overlap, 0, np.nan), (2, 1))
        for _ in range(NEWTON_STEPS):
            p = self._fitted(line)
            a, b, c = ((weights * p * (1 - p)) @ self.powers).T
            g, h = ((weights * (self.y - p)) @ self.powers[:, :2]).T
            step = np.array([c * g - b * h, a * h - b * g]) / (a * c - b * b)
            line += step
            moving = (np.abs(step) > 1e-5 * (1 + np.abs(line))).any(axis=0)
            if not moving.any():
                break
        return np.where(moving, np.nan, line)
