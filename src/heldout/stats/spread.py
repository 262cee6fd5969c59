"""The default interval and test: a score interval on the jackknife's moments over units."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from heldout.stats.arrays import Array
from heldout.stats.predictions import Evaluation, Target
from heldout.stats.readings import Reading
from heldout.stats.statistic import extremes

UNSEEN = 0.5
SHORT_SIDE = 0.5
LARGEST = 1.0
SIZE = 1.0
POWER = 0.8


@dataclass(frozen=True)
class Spread:
    """An estimate with its variance, third cumulant and degrees of freedom.

    Wilson's interval for a proportion holds the values θ within z standard errors of the
    estimate, each error taken at θ rather than at the estimate. Here that variance is
    `variance + slope × (θ − value)`, with the slope of any exponential family: third cumulant over
    second. Half a unit, as far out as `down` or `up`, joins the moments on its side, as Jeffreys's
    prior does for a proportion; so a perfect score still has an interval.
    """

    value: float
    variance: float
    third: float
    down: float
    up: float
    df: float
    paired: bool = False

    def offsets(self, level: float) -> tuple[float, float]:
        """From the value to the lower and the upper bound."""
        t = float(stdtrit(self.df, (1 + level) / 2))

        def distance(side: int) -> float:
            variance, slope = self._towards(side, level)
            half = t * t * slope / 2
            return side * (half + math.sqrt(half * half + t * t * variance))

        return distance(-1), distance(1)

    def statistic(self, level: float) -> float:
        """Student's t for a true value of 0. It passes `level` just when the interval omits 0."""
        variance, slope = self._towards(-1 if self.value > 0 else 1, level)
        variance += slope * abs(self.value)
        if variance > 0:
            return self.value / math.sqrt(variance)
        return math.copysign(math.inf, self.value) if self.value else 0.0

    def tail(self, statistic: float) -> float:
        """The chance of so high a statistic."""
        return float(stdtr(self.df, -statistic))

    def detectable(self, level: float) -> float:
        """The true value that would be told from 0 in `POWER` of studies like this one."""
        variance = max(self._towards(side, level)[0] for side in (-1, 1))
        return float(stdtrit(self.df, [(1 + level) / 2, POWER]).sum() * math.sqrt(variance))

    def as_paired(self) -> Self:
        return replace(self, paired=True)

    def _towards(self, side: int, level: float) -> tuple[float, float]:
        """The variance, and its growth per step from the value towards one side."""
        reach = self.up if side > 0 else self.down
        variance = self.variance + UNSEEN * reach**2
        if not variance > 0:
            return 0.0, 0.0
        slope = (side * self.third + UNSEEN * reach**3) / variance
        if slope < 0:
            # A sample's skewness is too unsteady to shorten a side by all that it suggests.
            slope *= 0 if self.paired else SHORT_SIDE
        # The t quantile pays for estimating the variance; the slope need not pay again.
        tail = (1 + level) / 2
        return variance, slope * float(ndtri(tail) / stdtrit(self.df, tail)) ** 2


class Design:
    """How one set of test rows was sampled: in which units, and whether by class."""

    def __init__(self, evaluation: Evaluation, target: Target) -> None:
        units, rows = evaluation.units, len(evaluation.truth)
        self.unit = units.index()
        self.count = int(self.unit.max()) + 1
        self.independent_rows = self.count == rows and units.time is None
        self.clusterings = [self.unit]
        if units.time is not None and not units.in_blocks and np.ptp(units.time) > 0:
            self.clusterings.append(units.blocks())
        self.sizes = [np.bincount(unit) for unit in self.clusterings]
        self.strata = None
        by_class = target.task in ("binary", "multiclass") and self.independent_rows
        if by_class and evaluation.stratified_from > rows:
            self.strata = np.unique(evaluation.truth, return_inverse=True)[1]
            self.fixed = 1 - math.sqrt(rows / evaluation.stratified_from)

    def spread(self, reading: Reading) -> Spread:
        """With both groups and time, the clustering that gives the wider interval counts."""
        changes = reading.changes - reading.changes.mean()
        if self.strata is not None:
            # Class shares vary only as much as the whole table's, which the test rows copy.
            means = np.bincount(self.strata, changes) / np.bincount(self.strata)
            changes -= self.fixed * means[self.strata]
        spreads = [
            _over(unit, sizes, changes, reading)
            for unit, sizes in zip(self.clusterings, self.sizes, strict=True)
        ]
        if len(spreads) == 1:
            return spreads[0]
        return max(spreads, key=lambda s: s.variance * float(stdtrit(s.df, 0.975)) ** 2)


def _over(unit: Array, sizes: Array, changes: Array, reading: Reading) -> Spread:
    rows, count = len(unit), len(sizes)
    df, size = count - 1.0, 1.0
    if count < rows:
        changes = np.bincount(unit, changes) * (rows - 1) / (rows - sizes)
        # Unequal units are worth fewer equal ones (Kish).
        df, size = max(rows**2 / float(sizes @ sizes) - 1, min(df, 1)), (rows / count) ** SIZE
    squares = changes * changes
    variance = float(squares.sum()) * (count - 1) / count
    if reading.draws is not None and np.isfinite(reading.draws).any():
        variance = max(variance, float(np.nanvar(reading.draws)) * count / max(df, 1))
    down, up = extremes(changes)
    return Spread(
        reading.value,
        variance,
        float(squares @ changes),
        max(LARGEST * down, reading.down * size),
        max(LARGEST * up, reading.up * size),
        df,
    )
