"""A metric read off one set of test rows, with what is needed to judge its error."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.metric import Metric
from heldout.stats.predictions import Predictions

# A guess at how far a misplaced row moves a metric counts as this many such rows seen.
GUESS_ROWS = 4


@dataclass(frozen=True)
class Reading:
    """A value, each row's jackknife change, and the reach of a row not yet seen.

    `draws` are bootstrap values, for a metric that may be too rough for the jackknife.
    """

    value: float
    changes: Array
    down: float = 0
    up: float = 0
    stepwise: bool = False
    draws: Array | None = None

    def __sub__(self, other: Self) -> Self:
        """The paired difference. An unseen row might move either model's count alone."""
        changes = self.changes - other.changes
        down, up = (max(self.down, other.up), max(self.up, other.down)) if self.stepwise else (0, 0)
        draws = None if self.draws is None or other.draws is None else self.draws - other.draws
        return type(self)(self.value - other.value, changes, down, up, self.stepwise, draws)


def missing(rows: int) -> Reading:
    return Reading(math.nan, np.zeros(rows))


def read_parts(
    metric: Metric, truth: Array, predictions: Predictions, constant: bool = False
) -> Iterator[Reading]:
    """A reading for each class or target that the metric is averaged over.

    For a model known to be `constant`, no row can be miscounted: its AUROC is exactly ½.
    """
    if metric.unavailable(predictions):
        return
    exact = constant and metric.stepwise and np.ptp(truth) > 0
    for statistic in metric.statistics(truth, predictions):
        if not math.isfinite(statistic.value):
            yield missing(len(truth))
            continue
        changes = statistic.changes()
        # The last row of a class cannot be left out; `reach` speaks for it.
        changes[~np.isfinite(changes)] = 0
        down, up = (0, 0) if exact else statistic.reach()
        if statistic.guesses_reach:
            down, up = _tempered(down, -changes), _tempered(up, changes)
        yield Reading(statistic.value, changes, down, up, metric.stepwise)


def _tempered(reach: float, changes: Array) -> float:
    """A guessed reach, drawn towards the moves seen on its side, each weighted by its size."""
    if not reach:
        return 0.0
    moves = np.maximum(changes, 0)
    return float((GUESS_ROWS * reach**2 + moves @ moves) / (GUESS_ROWS * reach + moves.sum()))


class Average:
    """The mean of the readings that are defined, kept without keeping them."""

    def __init__(self, metric: Metric, rows: int) -> None:
        self.total, self.count = Reading(0, np.zeros(rows)), 0
        self.metric = metric

    def add(self, part: Reading) -> None:
        if math.isnan(part.value):
            return
        total, self.count = self.total, self.count + 1
        # A row belongs to one class, but it has every target.
        join = max if self.metric.over == "classes" else math.fsum
        down, up = join([total.down, part.down]), join([total.up, part.up])
        self.total = Reading(total.value + part.value, total.changes + part.changes, down, up)

    def result(self, draws: Array | None = None) -> Reading:
        total, n = self.total, self.count
        if not n:
            return replace(total, value=math.nan)
        down, up, stepwise = total.down / n, total.up / n, self.metric.stepwise
        return Reading(total.value / n, total.changes / n, down, up, stepwise, draws)
