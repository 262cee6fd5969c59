"""From a metric's jackknife to its sampling moments, given how the rows were sampled."""

import math

import numpy as np
from scipy.special import stdtrit

from heldout.stats.arrays import Array
from heldout.stats.jackknife import JackknifeResult
from heldout.stats.moments import SamplingMoments
from heldout.stats.predictions import Evaluation, Target
from heldout.stats.statistic import extremes

# A class this small says too little about its own variance to be treated as a stratum.
SMALL_CLASS = 5
MAX_AUTOCORRELATION = 0.98


class Clusters:
    """Rows in independent units. For blocks of time, `time` gives each row's."""

    def __init__(self, unit: Array, time: Array | None, numeric: bool) -> None:
        self.unit, self.sizes = unit, np.bincount(unit)
        self.time_index = None if time is None else np.unique(time, return_inverse=True)[1]
        rows, self.count = len(unit), len(self.sizes)
        # Unequal units are worth fewer equal ones (Kish).
        self.df = max(rows**2 / float(self.sizes @ self.sizes) - 1, min(self.count - 1, 1))
        # An unseen group can be misclassified as a whole. A block outlasts a run of bad luck,
        # and a numeric outlier rarely fills its unit: each of those takes the square root.
        self.unseen_rows = (rows / self.count) ** (0.5 ** ((time is not None) + numeric))

    def moments(self, jackknife: JackknifeResult, by_row: Array) -> SamplingMoments:
        rows, count, changes = len(self.unit), self.count, by_row
        if count < rows:
            changes = np.bincount(self.unit, by_row) * (rows - 1) / (rows - self.sizes)
        squares = changes * changes
        variance = float(squares.sum()) * (count - 1) / count * self._serial_inflation(by_row)
        if jackknife.draws is not None and np.isfinite(jackknife.draws).any():
            variance = max(variance, float(np.nanvar(jackknife.draws)) * count / max(count - 1, 1))
        down, up = jackknife.down * self.unseen_rows, jackknife.up * self.unseen_rows
        if not (down and up):
            # Where the metric has no pseudo-observation, use the most extreme unit.
            seen = extremes(changes if self.time_index is None else by_row)
            down, up = down or seen[0], up or seen[1]
        # Quenouille's estimate, which is mere noise for a non-smooth metric.
        bias = -float(jackknife.changes.sum()) if jackknife.draws is None else 0
        return SamplingMoments(
            jackknife.value, variance, float(squares @ changes), down, up, self.df, bias
        )

    def _serial_inflation(self, by_row: Array) -> float:
        """Blocks miss the covariance across their borders: this restores it, as for an AR(1)."""
        if self.time_index is None or not by_row.any():
            return 1.0
        series = np.bincount(self.time_index, by_row)
        r = float(np.nan_to_num(series[1:] @ series[:-1] / (series @ series)))
        r = min(max(r + (1 + 4 * r) / len(series), 0), MAX_AUTOCORRELATION)
        return float(1 + 2 * r / (1 - r * r) * (self.count + 1) / len(series))


class SamplingDesign:
    """How one set of test rows was sampled: in which units, and whether by class."""

    def __init__(self, evaluation: Evaluation, target: Target) -> None:
        units, rows = evaluation.units, len(evaluation.truth)
        self.unit, numeric = units.index(), not target.is_classification
        self.clusterings = [Clusters(self.unit, units.time if units.in_blocks else None, numeric)]
        if units.time is not None and not units.in_blocks and np.ptp(units.time) > 0:
            self.clusterings.append(Clusters(units.blocks(), units.time, numeric))
        self.count = self.clusterings[0].count
        self.independent_rows = self.count == rows and units.time is None
        self.fixed = 0.0
        by_class = target.is_single_label and units.time is None
        if by_class and evaluation.stratified_from > rows:
            self._allow_for_strata(evaluation.truth, rows / evaluation.stratified_from)

    def _allow_for_strata(self, truth: Array, share: float) -> None:
        """Class shares vary only as much as the whole table's, which the test units copy."""
        classes = truth[np.unique(self.unit, return_index=True)[1]]
        if (classes[self.unit] == truth).all():
            _, strata, self.class_sizes = np.unique(
                classes, return_inverse=True, return_counts=True
            )
            self.strata = strata[self.unit]
            self.fixed = max(1 - math.sqrt(share + SMALL_CLASS / self.class_sizes.min()), 0)

    def moments(self, jackknife: JackknifeResult) -> SamplingMoments:
        """With both groups and time, the clustering that gives the wider interval counts."""
        changes = jackknife.changes - jackknife.changes.mean()
        if self.fixed:
            means = np.bincount(self.strata, changes) / self.class_sizes
            changes -= self.fixed * means[self.strata] / self.clusterings[0].sizes[self.unit]
        first, *others = (clusters.moments(jackknife, changes) for clusters in self.clusterings)
        return max(first, *others, key=_width) if others else first


def _width(moments: SamplingMoments) -> float:
    return math.sqrt(moments.variance) * float(stdtrit(moments.df, 0.975))
