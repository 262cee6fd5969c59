"""ROC, precision-recall, calibration and decision curves, for the test rows and for resamples.

Each function takes `weights` of shape (rows, draws) and gives one curve for each draw. The first
draw is the test rows as they are.
"""

import warnings

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from heldout.stats.arrays import Array
from heldout.stats.bootstrap import unit_weights
from heldout.stats.units import Units

GRID = np.linspace(0, 1, 201)
THRESHOLDS = np.arange(1, 100) / 100
CUTS = 250


def resample_weights(units: Units, rng: np.random.Generator, draws: int) -> Array:
    batches = [np.ones((1, len(units.ids)), np.float32)]
    batches += [batch.astype(np.float32) for batch in unit_weights(units.index(), draws, rng)]
    return np.ascontiguousarray(np.vstack(batches).T)


def roc(case: Array, score: Array, weights: Array) -> Array:
    """Sensitivity at each false-positive rate of GRID; NaN for a draw that lacks a class."""
    hits, alarms = _flagged(case, score, weights, _cuts(case, score))
    with np.errstate(invalid="ignore"):
        rates = zip(alarms / alarms[:, -1:], hits / hits[:, -1:], strict=True)
    # The nudge keeps a grid point that lies on a vertical step at the top of that step.
    curves = np.array([np.interp(GRID + 1e-12, x, y) for x, y in rates])
    return np.where(alarms[:, -1:] > 0, curves, np.nan)


def precision(case: Array, score: Array, weights: Array) -> Array:
    """Precision at the strictest threshold that reaches each recall of GRID, not interpolated."""
    hits, alarms = _flagged(case, score, weights, _cuts(case, score))
    with np.errstate(invalid="ignore"):
        precisions = hits / (hits + alarms)
    curves = np.full((len(hits), len(GRID)), np.nan)
    for draw in np.flatnonzero(hits[:, -1]):
        needed = np.maximum(GRID * hits[draw, -1] - 1e-9, 0.5)
        curves[draw] = precisions[draw, np.searchsorted(hits[draw], needed)]
    return curves


def net_benefit(case: Array, probability: Array, weights: Array) -> Array:
    """At each of THRESHOLDS, true positives less false ones weighed by its odds, for each row."""
    hits, alarms = _flagged(case, probability, weights, THRESHOLDS)
    rows = hits[:, -1:] + alarms[:, -1:]
    odds = THRESHOLDS / (1 - THRESHOLDS)
    return np.asarray((hits[:, -2:0:-1] - alarms[:, -2:0:-1] * odds) / rows)


def calibration(case: Array, probability: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each bin's mean probability, its share of cases by draw, and its rows.

    `case` and `probability` are (rows, labels). Bins are equally wide, so a confident model's few
    doubtful rows are not averaged away among its many sure ones.
    """
    bins = 5 if case.size < 500 else 10
    place = np.minimum((probability * bins).astype(int), bins - 1)
    size = np.bincount(place.ravel(), minlength=bins)
    mean = np.bincount(place.ravel(), probability.ravel(), bins)[size > 0] / size[size > 0]
    others, cases = (counts[:, size > 0] for counts in _counts(case, place, bins, weights))
    with np.errstate(invalid="ignore"):
        return mean, cases / (cases + others), size[size > 0]


def band(curves: Array, level: float, trials: Array | float | None = None) -> tuple[Array, Array]:
    """Pointwise percentile limits of the resampled curves.

    Resampling cannot see an error that the test rows happen to lack, and would draw no band around
    a perfect curve. So the limits of a share are widened to Wilson's, for that many `trials`.
    """
    tail, ordered = (1 - level) / 2, np.sort(curves[1:], axis=0)
    last = np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
    points = np.arange(curves.shape[1])
    low = ordered[np.floor(tail * last).astype(int), points]
    high = ordered[np.ceil((1 - tail) * last).astype(int), points]
    if trials is None:
        return low, high
    share, weight = curves[0], ndtri(1 - tail) ** 2 / trials
    centre = (share + weight / 2) / (1 + weight)
    half_width = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.fmin(low, centre - half_width), np.fmax(high, centre + half_width)


def average(curves: list[Array]) -> Array:
    """Over classes; a draw that lacks one is averaged over the others.

    Resampling a class of few rows biases its curve. Averaging shrinks the spread but not that bias,
    so the draws are centred on the test rows' own curve.
    """
    if len(curves) == 1:
        return curves[0]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mean = np.nanmean(curves, axis=0)
        mean[1:] += mean[0] - np.nanmean(mean[1:], axis=0)
    return np.asarray(mean.clip(0, 1))


def _cuts(case: Array, score: Array) -> Array:
    """Every score or, among many, enough from each class to draw by."""
    sides = [np.sort(score[case]), np.sort(score[~case])]
    return np.unique(np.concatenate([side[:: len(side) // CUTS + 1] for side in sides]))


def _flagged(case: Array, score: Array, weights: Array, cuts: Array) -> tuple[Array, Array]:
    """Cases and non-cases flagged: none, then those at or above each cut from the top, then all."""
    place = len(cuts) + 1 - np.searchsorted(cuts, score, side="right")
    others, cases = _counts(case[:, None], place[:, None], len(cuts) + 2, weights)
    return cases.cumsum(axis=1), others.cumsum(axis=1)


def _counts(case: Array, place: Array, places: int, weights: Array) -> tuple[Array, Array]:
    cell = (place + places * case).ravel()
    starts = np.arange(0, len(cell) + 1, case.shape[1])
    member = csr_array((np.ones(len(cell), np.float32), cell, starts), (len(case), 2 * places))
    counts = (member.T @ weights).T.astype(float)
    return counts[:, :places], counts[:, places:]
