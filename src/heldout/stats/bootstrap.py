"""The bootstrap over units, as weights on rows that are prepared once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import ndtr, ndtri

from heldout.seeds import derive_rng
from heldout.stats.arrays import Array
from heldout.stats.metric import Metric
from heldout.stats.predictions import Predictions

# Weights per batch: few enough to stay in the processor's cache.
BATCH = 2**16
# Rows × classes prepared at once. Past it, the same weights are drawn again for the next ones.
MAX_PREPARED = 2**22
# More cyclic shifts of one draw would add over 3% to the Monte Carlo variance of a bound.
UNITS_PER_SHIFT, MAX_SHIFTS = 10, 100


def batches(draws: int, width: int) -> Iterator[int]:
    size = max(1, BATCH // width)
    return (min(size, draws - start) for start in range(0, draws, size))


def unit_weights(unit: Array, draws: int, rng: np.random.Generator) -> Iterator[Array]:
    """Batches of (draws, rows): how often each row's unit was drawn.

    Drawing costs more than most metrics do, so one draw's counts serve several resamples, each
    time shifted round the units by another step. Every one is an exact bootstrap resample, and
    they are almost uncorrelated, since units stand in the order of their hashes.
    """
    count = int(unit.max()) + 1
    cyclic_shifts = min(max(count // UNITS_PER_SHIFT, 1), MAX_SHIFTS)
    steps = rng.choice(count, cyclic_shifts, replace=False)
    for size in batches(math.ceil(draws / cyclic_shifts), len(unit)):
        slots = rng.integers(count, size=(size, count))
        slots += np.arange(size)[:, None] * count
        times = np.bincount(slots.ravel(), minlength=slots.size).reshape(size, count).astype(float)
        twice = np.hstack([times, times])
        for shift, step in enumerate(steps[:draws]):
            shifted = twice[: math.ceil((draws - shift) / cyclic_shifts), step : step + count]
            yield shifted if count == len(unit) else shifted.take(unit, axis=1)
        draws -= size * cyclic_shifts


def resample(
    metrics: Sequence[Metric],
    truth: Array,
    models: Sequence[Predictions],
    unit: Array,
    draws: int,
    seed: int,
) -> list[list[Array]]:
    """Values by model and metric, each (classes or targets, draws), all on the same resamples.

    Where only predicted classes matter and rows are units, the confusion counts are drawn
    directly, at a cost that does not grow with the rows.
    """
    cells = _cells(metrics, truth, models, unit)
    if cells is not None:
        rows, counts = cells
        truth, models = truth[rows], [Predictions(model.predicted[rows]) for model in models]

    def weights() -> Iterator[Array]:
        rng = derive_rng(seed, "bootstrap")
        if cells is None:
            return unit_weights(unit, draws, rng)
        shares, sizes = counts / len(unit), batches(draws, len(counts))
        return (rng.multinomial(len(unit), shares, size).astype(float) for size in sizes)

    values: list[list[list[Array]]] = [[[] for _ in metrics] for _ in models]
    waiting = (
        (into, statistic)
        for model, by_metric in zip(models, values, strict=True)
        for metric, into in zip(metrics, by_metric, strict=True)
        for statistic in metric.statistics(truth, model)
    )
    with np.errstate(all="ignore"):
        while ready := list(islice(waiting, max(1, MAX_PREPARED // len(truth)))):
            drawn = np.hstack([[statistic.at(w) for _, statistic in ready] for w in weights()])
            for (into, _), line in zip(ready, drawn, strict=True):
                into.append(line)
    return [[np.array(parts) for parts in by_metric] for by_metric in values]


def _cells(
    metrics: Sequence[Metric], truth: Array, models: Sequence[Predictions], unit: Array
) -> tuple[Array, Array] | None:
    """One row from each cell of the confusion table, and the cells' counts."""
    labels = [truth, *(model.predicted for model in models)]
    if (
        unit.max() + 1 < len(unit)
        or any(metric.needs != "labels" or not metric.smooth for metric in metrics)
        or any(column.ndim > 1 or column.dtype.kind not in "biu" for column in labels)
        or truth.min() < 0
    ):
        return None
    cell = np.ravel_multi_index(labels, [int(column.max()) + 1 for column in labels])
    _, rows, counts = np.unique(cell, return_index=True, return_counts=True)
    return rows, counts


@dataclass(frozen=True)
class BootstrapDistribution:
    """Bootstrap values. With no bias and no acceleration, BCa is the percentile method."""

    draws: Array
    bias: float = 0
    acceleration: float = 0

    def bounds(self, level: float) -> tuple[float, float]:
        z = self.bias + ndtri([(1 - level) / 2, (1 + level) / 2])
        shares = ndtr(self.bias + z / np.maximum(1 - self.acceleration * z, 1e-9))
        low, high = np.quantile(self.draws, shares)
        return float(low), float(high)

    def tails(self) -> tuple[float, float]:
        """One-sided p-values for a true value above, and below, 0: where a bound would touch it."""
        count = len(self.draws) + 1
        below, above = ((1 + side.sum()) / count for side in (self.draws <= 0, self.draws >= 0))
        z = np.clip([ndtri(below), -ndtri(above)], -9, 9) - self.bias
        z = z / np.maximum(1 + self.acceleration * z, 1e-9) - self.bias
        return float(ndtr(z[0])), float(ndtr(-z[1]))


def percentile(draws: Array) -> BootstrapDistribution | None:
    """Resamples on which the metric is undefined are left out."""
    draws = draws[np.isfinite(draws)]
    return BootstrapDistribution(draws) if len(draws) else None


def bca(draws: Array, value: float, variance: float, third: float) -> BootstrapDistribution | None:
    """Efron's (1987) bias-corrected and accelerated method, from the jackknife's moments."""
    if (plain := percentile(draws)) is None:
        return None
    draws = plain.draws
    below = ((draws < value).sum() + (draws <= value).sum()) / (2 * len(draws))
    bias = float(ndtri(np.clip(below, 0.5 / len(draws), 1 - 0.5 / len(draws))))
    return BootstrapDistribution(
        draws, bias, third / (6 * math.pow(variance, 1.5)) if variance > 0 else 0
    )
