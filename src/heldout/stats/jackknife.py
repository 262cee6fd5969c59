"""The jackknife of a metric on one set of test rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.metric import Metric
from heldout.stats.predictions import Predictions

# The prior for how far a misplaced row moves a metric has the weight of this many rows.
PRIOR_ROWS = 4


@dataclass(frozen=True)
class JackknifeResult:
    """A value, each row's jackknife change, and how far a pseudo-observation moves it.

    `draws` are bootstrap values, for a metric that may not be smooth enough for the jackknife.
    """

    value: float
    changes: Array
    down: float = 0
    up: float = 0
    stepwise: bool = False
    draws: Array | None = None

    def __sub__(self, other: Self) -> Self:
        """The paired difference. One more row might move either model's count alone."""
        changes = self.changes - other.changes
        down, up = (max(self.down, other.up), max(self.up, other.down)) if self.stepwise else (0, 0)
        draws = None if self.draws is None or other.draws is None else self.draws - other.draws
        return type(self)(self.value - other.value, changes, down, up, self.stepwise, draws)


def undefined(rows: int) -> JackknifeResult:
    return JackknifeResult(math.nan, np.zeros(rows))


def jackknife_parts(
    metric: Metric, truth: Array, predictions: Predictions, constant: bool = False
) -> Iterator[JackknifeResult]:
    """A result for each class or target that the metric is averaged over.

    For a model known to be `constant`, no row can be miscounted: its AUROC is exactly ½.
    """
    if metric.unavailable(predictions):
        return
    exact = constant and metric.stepwise and np.ptp(truth) > 0
    for statistic in metric.statistics(truth, predictions):
        if not math.isfinite(statistic.value):
            yield undefined(len(truth))
            continue
        changes = statistic.changes()
        # The last row of a class cannot be left out; the pseudo-observation stands in.
        changes[~np.isfinite(changes)] = 0
        down, up = (0, 0) if exact else statistic.pseudo_observation()
        if statistic.shrinks_pseudo_observation:
            down, up = _shrunk(down, -changes), _shrunk(up, changes)
        yield JackknifeResult(statistic.value, changes, down, up, metric.stepwise)


def _shrunk(prior: float, changes: Array) -> float:
    """The prior, shrunk towards the changes seen on its side, each weighted by its size."""
    if not prior:
        return 0.0
    moves = np.maximum(changes, 0)
    return float((PRIOR_ROWS * prior**2 + moves @ moves) / (PRIOR_ROWS * prior + moves.sum()))


class JackknifeMean:
    """The running mean of the results that are defined."""

    def __init__(self, metric: Metric, rows: int) -> None:
        self.total, self.count = JackknifeResult(0, np.zeros(rows)), 0
        self.metric = metric

    def add(self, part: JackknifeResult) -> None:
        if math.isnan(part.value):
            return
        total, self.count = self.total, self.count + 1
        # A row belongs to one class, but it has every target.
        join = max if self.metric.over == "classes" else math.fsum
        down, up = join([total.down, part.down]), join([total.up, part.up])
        self.total = JackknifeResult(
            total.value + part.value, total.changes + part.changes, down, up
        )

    def result(self, draws: Array | None = None) -> JackknifeResult:
        total, n = self.total, self.count
        if not n:
            return replace(total, value=math.nan)
        down, up, stepwise = total.down / n, total.up / n, self.metric.stepwise
        return JackknifeResult(total.value / n, total.changes / n, down, up, stepwise, draws)
