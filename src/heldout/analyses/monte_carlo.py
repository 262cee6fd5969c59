"""Means with their Monte Carlo errors, and the sample size at which power reaches a goal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from heldout.stats.arrays import Array

GOAL = 0.8
DRAWS = 2000
# How far past the largest size simulated an answer may lie.
REACH = 4


def mean_and_error(values: Iterable[float | None]) -> tuple[float | None, float | None]:
    """The mean of the values that are defined, and its standard error."""
    known = np.array([value for value in values if value is not None])
    if known.dtype == bool:
        # A rate of 0 or 1 is not exact: its error is that of half a case the other way.
        rate = known.mean().clip(0.5 / len(known), 1 - 0.5 / len(known))
        return float(known.mean()), float(np.sqrt(rate * (1 - rate) / len(known)))
    if len(known) < 2:
        return (float(known[0]) if len(known) else None), None
    return float(known.mean()), float(known.std(ddof=1) / np.sqrt(len(known)))


@dataclass(frozen=True)
class SizeNeeded:
    """`low` and `high` hold 95% of the Monte Carlo error; None lies outside what was simulated."""

    n: int | None
    low: int | None
    high: int | None
    basis: Literal["interpolated", "extrapolated", "at most", "out of reach"]


def size_needed(
    sizes: Sequence[int], found: Sequence[int], replicates: int, rng: np.random.Generator
) -> SizeNeeded:
    """The rows for 80% power, given how many replicates had a finding at each size.

    For a z test, the probit of power is linear in √n. That line is drawn between the sizes on
    either side of 80%, or through the last two. Its error comes from Jeffreys' posterior for each
    power.
    """
    hits = np.array(found)
    if (hits >= GOAL * replicates).all():
        return SizeNeeded(sizes[0], None, None, "at most")
    n = _crossing(sizes, (hits + 0.5) / (replicates + 1))
    if not np.isfinite(n):
        return SizeNeeded(None, None, None, "out of reach")
    draws = rng.beta(hits + 0.5, replicates - hits + 0.5, (DRAWS, len(hits)))
    ends = np.quantile([_crossing(sizes, p) for p in draws], [0.025, 0.975], method="nearest")
    low, high = (int(end) if 0 < end < np.inf else None for end in ends)
    return SizeNeeded(int(n), low, high, "interpolated" if n <= sizes[-1] else "extrapolated")


def _crossing(sizes: Sequence[int], power: Array) -> float:
    """Where power last rises through the goal: 0 if before every size, infinite if far beyond."""
    short = np.flatnonzero(power < GOAL)
    if not len(short):
        return 0
    left = min(short[-1], len(sizes) - 2)
    root, z = np.sqrt(sizes[left : left + 2]), special.ndtri(power[left : left + 2])
    if len(sizes) < 2 or z[1] <= z[0]:
        return np.inf
    n = (root[0] + (special.ndtri(GOAL) - z[0]) * (root[1] - root[0]) / (z[1] - z[0])) ** 2
    return float(np.ceil(n)) if n <= REACH * sizes[-1] else np.inf
