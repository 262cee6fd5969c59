"""What a metric is. The table of them is in `metrics`."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import add
from typing import Literal

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions
from heldout.stats.probabilities import log_odds
from heldout.stats.statistic import Statistic

Needs = Literal["labels", "scores", "probabilities"]


@dataclass(frozen=True)
class Metric:
    """One definition for selection, testing and resampling.

    `bind` takes the truth and the model's output: whole, or, as `over` says, one class against
    the rest or one target at a time, to be averaged over those where it is defined.
    `shift` moves a value by a first-order offset, along the scale where its error is most nearly
    normal. `undefined` says when there is no value, and `unfit` why it cannot rank models.

    A `stepwise` metric counts rows or pairs, so two models that tie on it may yet differ. One
    `of_association` has the baseline's value for any model without information. One that is not
    `smooth` may defeat the jackknife.
    """

    name: str
    label: str
    higher_is_better: bool
    needs: Needs
    bind: Callable[[Array, Array], Statistic]
    bounds: tuple[float, float] = (0, 1)
    over: Literal["whole", "classes", "columns"] = "whole"
    classes: int = 0
    by_class: bool = False
    on_log_odds: bool = False
    stepwise: bool = False
    of_association: bool = False
    smooth: bool = True
    bootstrapped: bool = True
    shift: Callable[[float, float], float] = add
    undefined: str = "the test rows lack a class"
    unfit: str | None = None

    def unavailable(self, predictions: Predictions) -> str | None:
        """Why this model cannot have the metric at all."""
        if self.needs == "probabilities" and not predictions.probabilistic:
            return "the model gives no probabilities"
        if self.needs != "labels" and predictions.scores is None:
            return "the model gives neither probabilities nor decision scores"
        return None

    def output(self, predictions: Predictions) -> Array:
        """The part of the predictions that the metric reads."""
        if self.needs == "labels" or predictions.scores is None:
            return predictions.predicted
        return np.asarray(predictions.scores, dtype=float)

    def statistics(self, truth: Array, predictions: Predictions) -> Iterator[Statistic]:
        """One at a time, so that memory does not grow with the number of classes."""
        for y, output in self._pieces(truth, self.output(predictions)):
            converted = self.on_log_odds and predictions.probabilistic
            yield self.bind(y, log_odds(output) if converted else output)

    def score(self, truth: Array, predictions: Predictions) -> float:
        """The value, or NaN where there is none."""
        if self.unavailable(predictions) or not len(truth):
            return math.nan
        with np.errstate(all="ignore"):
            return float(average(np.array([s.value for s in self.statistics(truth, predictions)])))

    def _pieces(self, truth: Array, output: Array) -> Iterator[tuple[Array, Array]]:
        if self.over == "whole":
            yield truth, output
        elif self.over == "columns":
            yield from zip(truth.T, output.T, strict=True)
        else:
            for k in range(self.classes):
                yield truth == k, output == k if output.ndim == 1 else output[:, k]


def average(values: Array) -> Array:
    """The mean along the first axis of the values that are defined."""
    defined = np.isfinite(values)
    return np.asarray(np.where(defined, values, 0).sum(axis=0) / defined.sum(axis=0))
