"""The default interval and test: a score interval on the jackknife's moments over units."""

import math
from dataclasses import dataclass, replace
from typing import Self

from scipy.special import ndtri, stdtr, stdtrit

PSEUDO_WEIGHT = 0.5
# A sample's skewness is too unstable to shorten a side by more than this share of what it suggests.
SHORT_SIDE = 0.5
POWER = 0.8


@dataclass(frozen=True)
class SamplingMoments:
    """An estimate with its variance, third cumulant and degrees of freedom.

    Wilson's interval for a proportion holds the values θ within z standard errors of the
    estimate, each error taken at θ rather than at the estimate. Here that variance is
    `variance + slope × (θ − value)`, with the slope of any exponential family: third cumulant over
    second. A pseudo-observation of half a unit, as far out as `down` or `up`, joins the moments
    on its side, as Jeffreys's prior does for a proportion; so a perfect score still has an
    interval. The side that `bias` points away from is lengthened by it.
    """

    value: float
    variance: float
    third: float
    down: float
    up: float
    df: float
    bias: float = 0
    paired: bool = False

    def offsets(
        self, level: float, bounds: tuple[float, float] = (-math.inf, math.inf)
    ) -> tuple[float, float]:
        """From the value to the interval's ends. Growth in variance stops at the `bounds`."""
        t = float(stdtrit(self.df, (1 + level) / 2))

        def distance(side: int, room: float) -> float:
            variance, slope = self._towards(side, level)
            half = t * t * slope / 2
            bend = 1 + 2 * half / room if half > 0 and room > 0 else 1
            root = (half + math.sqrt(half * half + bend * t * t * variance)) / bend
            return side * (root + max(-side * self.bias, 0))

        return distance(-1, self.value - bounds[0]), distance(1, bounds[1] - self.value)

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
        t, beyond = stdtrit(self.df, [(1 + level) / 2, POWER])
        down, up = self.offsets(level)
        return float((up - down) / 2 * (1 + beyond / t))

    def as_paired(self) -> Self:
        """Two models on the same rows share most of their bias."""
        return replace(self, paired=True, bias=0)

    def _towards(self, side: int, level: float) -> tuple[float, float]:
        """The variance, and its growth per step from the value towards one side."""
        pseudo = self.up if side > 0 else self.down
        variance = self.variance + PSEUDO_WEIGHT * pseudo**2
        if not variance > 0:
            return 0.0, 0.0
        slope = (side * self.third + PSEUDO_WEIGHT * pseudo**3) / variance
        if slope < 0:
            slope *= 0 if self.paired else SHORT_SIDE
        # The t quantile already allows for estimating the variance, so the slope is scaled back.
        tail = (1 + level) / 2
        return variance, slope * float(ndtri(tail) / stdtrit(self.df, tail)) ** 2
