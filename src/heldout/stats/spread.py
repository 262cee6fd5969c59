"""The default interval and test: a score interval on the jackknife's moments over units."""

import math
from dataclasses import dataclass, replace
from typing import Self

from scipy.special import ndtri, stdtr, stdtrit

UNSEEN = 0.5
SHORT_SIDE = 0.5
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
