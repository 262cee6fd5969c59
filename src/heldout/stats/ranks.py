"""Statistics of order. Scores are sorted once; any weights then cost one running sum."""

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.regression import correlation, pearson
from heldout.stats.statistic import Statistic

# What a control near the top of the ranking takes from average precision, in cases.
TOP_CONTROL = 0.8


def cumulative(weights: Array) -> Array:
    """The weight before each position of the last axis, and then that of all."""
    total = np.zeros((*weights.shape[:-1], weights.shape[-1] + 1))
    np.cumsum(weights, axis=-1, out=total[..., 1:])
    return total


class Ranking:
    """One column in order, with the span of each row's ties."""

    def __init__(self, values: Array) -> None:
        self.order = np.argsort(values)
        ordered = values[self.order]
        opens = np.append(True, ordered[1:] != ordered[:-1])
        edges, tie = np.append(np.flatnonzero(opens), len(values)), np.empty(len(values), np.intp)
        tie[self.order] = np.cumsum(opens) - 1
        self.start, self.end = edges[tie], edges[tie + 1]

    @property
    def ranks(self) -> Array:
        """Ranks from ½, ties averaged."""
        return np.asarray((self.start + self.end) / 2)

    def below(self, weights: Array) -> Array:
        """The weight of lower rows, and half that of tied ones."""
        total = cumulative(weights.take(self.order, axis=-1))
        return np.asarray((total.take(self.start, axis=-1) + total.take(self.end, axis=-1)) / 2)


class _TwoClasses(Statistic):
    """Cases and controls, each from the highest score down."""

    def __init__(self, truth: Array, scores: Array) -> None:
        self.rows = len(truth)
        cases, controls = np.flatnonzero(truth), np.flatnonzero(truth == 0)
        depth = -scores.astype(float)
        self.cases = cases[np.argsort(depth[cases])]
        self.controls = controls[np.argsort(depth[controls])]
        self.case_depth, self.control_depth = depth[self.cases], depth[self.controls]
        self.controls_down_to = np.searchsorted(self.control_depth, self.case_depth, "right")

    def _by_row(self, cases: Array, controls: Array) -> Array:
        values = np.empty(self.rows)
        values[self.cases], values[self.controls] = cases, controls
        return values


class Auroc(_TwoClasses):
    """The chance that a case outranks a control. Its jackknife variance is DeLong's."""

    shrinks_pseudo_observation = True

    def __init__(self, truth: Array, scores: Array) -> None:
        super().__init__(truth, scores)
        self.controls_above = np.searchsorted(self.control_depth, self.case_depth, "left")

    def at(self, weights: Array) -> Array:
        cases, controls = weights.take(self.cases, 1), cumulative(weights.take(self.controls, 1))
        above = controls.take(self.controls_above, 1) + controls.take(self.controls_down_to, 1)
        pairs = cases.sum(axis=1) * controls[:, -1]
        return np.asarray(1 - np.einsum("ij,ij->i", cases, above) / (2 * pairs))

    def changes(self) -> Array:
        m, n = len(self.cases), len(self.controls)
        case_wins = 1 - (self.controls_above + self.controls_down_to) / (2 * n)
        passed = np.bincount(np.append(self.controls_above, self.controls_down_to), minlength=n + 1)
        control_wins = np.cumsum(passed)[:-1] / (2 * m)
        return self._by_row(
            (case_wins - self.value) / (m - 1), (control_wins - self.value) / (n - 1)
        )

    def pseudo_observation(self) -> tuple[float, float]:
        # A misplaced row lands among the other class, so on average it passes half of it.
        step = 0.5 / (min(len(self.cases), len(self.controls)) + 1)
        return step * self.value, step * (1 - self.value)


class AveragePrecision(_TwoClasses):
    """The mean precision at the cases' scores: the area under the steps, not under chords."""

    def __init__(self, truth: Array, scores: Array) -> None:
        super().__init__(truth, scores)
        self.cases_down_to = np.searchsorted(self.case_depth, self.case_depth, "right")

    def at(self, weights: Array) -> Array:
        cases = weights.take(self.cases, 1)
        controls = cumulative(weights.take(self.controls, 1))
        hits = cumulative(cases).take(self.cases_down_to, 1)
        flagged = hits + controls.take(self.controls_down_to, 1)
        precision = np.divide(hits, flagged, out=hits, where=flagged > 0)
        mean = np.einsum("ij,ij->i", cases, precision) / cases.sum(axis=1)
        return np.where(controls[:, -1] > 0, mean, np.nan)

    def changes(self) -> Array:
        m, hits = len(self.cases), self.cases_down_to
        flagged = hits + self.controls_down_to
        others = np.maximum(flagged - 1, 1)
        # A row counts in the precision of the cases at or below its score, and of no others.
        kept = cumulative(hits / flagged)

        def total_without(depth: Array, precision: Array) -> Array:
            above, moved = np.searchsorted(self.case_depth, depth), cumulative(precision)
            return np.asarray(kept[above] + moved[-1] - moved[above])

        one_hit_fewer = (hits - 1) / others
        return self.value - self._by_row(
            (total_without(self.case_depth, one_hit_fewer) - one_hit_fewer) / (m - 1),
            total_without(self.control_depth, hits / others) / m,
        )

    def pseudo_observation(self) -> tuple[float, float]:
        m, n = len(self.cases), len(self.controls)
        # A misplaced case lands below about half of the controls, and a misplaced control among
        # the cases. One above them all, as from a wrong label, costs more: that is weighted by the
        # share of the other class that the worst placed row has passed.
        among = max(n / (2 * m + n), m / (m + 2 * n))
        cases_passed = m - np.searchsorted(self.case_depth, self.control_depth[0])
        passed = max(cases_passed / m, self.controls_down_to[-1] / n)
        down = self.value * (among + TOP_CONTROL * float(passed))
        return down / (m + 1), (1 - self.value) / (m + 1)


class Spearman(Statistic):
    """Pearson's r of the ranks, ties averaged."""

    def __init__(self, truth: Array, predicted: Array) -> None:
        self.rows, self.rankings = len(truth), (Ranking(truth), Ranking(predicted))

    def at(self, weights: Array) -> Array:
        n = weights.sum(axis=1)
        a, b = (ranking.below(weights) - n[:, None] / 2 for ranking in self.rankings)
        products = (np.einsum("ij,ij,ij->i", weights, *pair) for pair in ((a, a), (b, b), (a, b)))
        return correlation(n, 0 * n, 0 * n, *products)

    def changes(self) -> Array:
        """A row's own part in r, plus, to first order, that of the ranks that it pushes up."""
        a, b = (ranking.ranks - self.rows / 2 for ranking in self.rankings)
        changes = pearson(a, b).changes()
        for ranking, own, other in zip(self.rankings, (a, b), (b, a), strict=True):
            gradient = other / np.sqrt((a @ a) * (b @ b)) - self.value * own / (own @ own)
            pushed = -ranking.below(gradient)
            changes += (pushed - pushed.mean()) * self.rows / (self.rows - 1)
        return changes

    def pseudo_observation(self) -> tuple[float, float]:
        # With no correlation, a row that is first in one order and last in the other moves 3 / n.
        step = 3 * (1 - self.value**2) / self.rows
        return step * (1 + self.value), step * (1 - self.value)
