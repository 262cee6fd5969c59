"""Metrics of the user's own, named by import path."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import signature
from pkgutil import resolve_name
from typing import Any, get_args

import numpy as np

from heldout.errors import HeldoutError
from heldout.stats.arrays import Array
from heldout.stats.metric import Metric, Needs
from heldout.stats.predictions import Predictions, Target
from heldout.stats.statistic import Statistic, extremes

JACKKNIFE_GROUPS = 100
RELABELLED_ROWS = 10
# scikit-learn's names for a metric's second argument.
NEEDS = {"y_score": "scores", "y_prob": "probabilities", "y_proba": "probabilities"}


class CustomStatistic(Statistic):
    """Any function of truth and output. Weights repeat rows, so it need not know of them."""

    def __init__(self, truth: Array, output: Array, function: Any, classes: int) -> None:
        self.rows, self.truth, self.output = len(truth), truth, output
        self.function, self.classes = function, classes

    def at(self, weights: Array) -> Array:
        samples = (np.repeat(np.arange(self.rows), times) for times in weights.astype(int))
        return np.array([self._call(self.truth[rows], self.output[rows]) for rows in samples])

    def changes(self) -> Array:
        """Rows are left out in groups, and a group's change is assigned to its first row."""
        groups = min(self.rows, JACKKNIFE_GROUPS)
        group, changes = np.arange(self.rows) % groups, np.zeros(self.rows)
        changes[:groups] = [self.value - self.at(group[None] != k)[0] for k in range(groups)]
        return changes

    def pseudo_observation(self) -> tuple[float, float]:
        """What a few rows, from the first class to the last, would do with another class."""
        if not self.classes:
            return 0.0, 0.0
        order = np.argsort(self.truth.reshape(self.rows, -1).sum(axis=1), kind="stable")
        values = []
        for row in order[np.linspace(0, self.rows - 1, RELABELLED_ROWS).astype(int)]:
            truth = self.truth.copy()
            truth[row] = (truth[row] + 1) % self.classes
            values.append(self._call(truth, self.output))
        return extremes(np.array(values) - self.value)

    def _call(self, truth: Array, output: Array) -> float:
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(self.function(truth, output))
        except (ValueError, ZeroDivisionError):
            # How a metric says that it is undefined, as on a resample that lacks a class.
            return math.nan


def custom_metric(path: str, target: Target) -> Metric:
    """Load `module.function` and try it on made-up rows, so that a mistake shows before any fit.

    The function's attributes `needs` and `higher_is_better` are used where it has them.
    Otherwise its second argument's name says what it needs, and the better direction is the one
    in which it moves from wrong predictions to right ones.
    """
    try:
        function = resolve_name(path)
        second = [*signature(function).parameters, "", ""][1]
    except Exception as error:
        raise HeldoutError(
            f"The metric {path!r} cannot be loaded: {error}",
            "Name a function as `module.function`, installed or in a file of the study.",
        ) from error
    needs: Any = getattr(function, "needs", NEEDS.get(second, "labels"))
    allowed = ("labels",) if target.is_regression else get_args(Needs)
    if needs not in allowed:
        raise HeldoutError(
            f"The metric {path!r} needs {needs!r}, which no {target.task} model gives.",
            f"Set its attribute `needs` to one of: {', '.join(allowed)}.",
        )
    bind = partial(CustomStatistic, function=function, classes=len(target.classes))
    metric = Metric(
        path,
        path.rpartition(".")[2],
        True,
        needs,
        bind,
        bounds=(-math.inf, math.inf),
        stepwise=True,
        smooth=False,
        undefined="the function gave no number",
    )
    gain = _gain(metric, function, target)
    if hasattr(function, "higher_is_better"):
        return replace(metric, higher_is_better=bool(function.higher_is_better))
    if abs(gain) > 0:
        return replace(metric, higher_is_better=gain > 0)
    return replace(metric, unfit="its direction is unknown; set its attribute `higher_is_better`")


def _gain(metric: Metric, function: Callable[..., Any], target: Target) -> float:
    """The function's value for right predictions minus that for mostly wrong ones."""
    levels = len(target.classes) or 12
    truth = np.arange(6 * levels) % levels
    wrong = np.where(np.arange(len(truth)) < 2 * levels, truth, (truth + levels // 2) % levels)

    def shaped(y: Array) -> Array:
        y = y + 1.0 if target.is_regression else y
        return np.tile(y[:, None], len(target.columns)) if len(target.columns) > 1 else y

    def value(y: Array) -> float:
        sure = np.eye(levels)[y] if target.is_multiclass else shaped(y)
        predictions = Predictions(shaped(y), 0.8 * sure + 0.2 / levels, probabilistic=True)
        return float(function(shaped(truth), metric.output(predictions)))

    try:
        return value(truth) - value(wrong)
    except Exception as error:
        raise HeldoutError(
            f"The metric {metric.name!r} failed: {error}",
            "It must take (truth, predicted), with classes as indices from 0, and return a number.",
        ) from error
