"""How much more alike the rows of a grouping are than others, in outcome and in features.

Every measure has a control that a sorted table or a plain quantity would satisfy just as well:
rows of the same class, of the next group, or a little further down the file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns import FEW_VALUES
from heldout.data.table import Table
from heldout.stats.arrays import Array

_QUERIES, _PAIRS, _CELLS = 300, 5000, 2_000_000
_NEIGHBOURS = 16
# A column that differs this little from one group to the next only follows their order.
_FOLLOWS = 0.1

Pairs = tuple[Array, Array]
# For a column of rows, which rows of the table each is related to.
Related = Callable[[Array], Array]


@dataclass(frozen=True)
class Excess:
    """A share above what the control gives, and the standard errors that this amounts to."""

    share: float = 0
    z: float = 0

    def reaches(self, share: float, z: float) -> bool:
        return bool(self.share >= share and self.z >= z)


class RankedRows:
    """A table with its columns as ranks from 0 to 1. Its rows must be in no particular order."""

    def __init__(self, table: Table) -> None:
        self.table, target, width = table, table.schema.target, table.x.shape[1]
        most = int(np.clip(_CELLS // len(table), 20, 1500))
        self.columns = np.arange(width)[:: -(-width // most)]
        self.x, self.distinct = _ranks(table.x[:, self.columns])
        self.variance = self.x.var(axis=0) + 1e-12
        features = table.schema.features
        numeric = [COLUMN_KINDS[features[j].kind].is_numeric for j in self.columns]
        self.measured = np.array(numeric) & (self.distinct > FEW_VALUES)
        self.line = np.argsort(np.argsort(table.row))
        self.stratum = np.unique(target.kind.strata(table.y), return_inverse=True)[1]
        self.labelled = target.is_single_label
        self.y = table.y if self.labelled else _ranks(table.y.reshape(len(table), -1))[0]
        self.queries = np.arange(min(len(table), _QUERIES))

    def __len__(self) -> int:
        return len(self.x)

    def outcome_likeness(self, pairs: Pairs, control: Pairs | None = None) -> Excess:
        """The correlation of the outcome within pairs, less that within the control pairs."""
        if not len(pairs[0]):
            return Excess()
        a, b = self.y[pairs[0]], self.y[pairs[1]]
        both = np.concatenate([a, b])
        counts = np.unique(both if self.labelled else both.sum(axis=1), return_counts=True)[1]
        if self.labelled:
            distance, usual = np.mean(a != b), 1 - np.square(counts / len(both)).sum()
        else:
            distance, usual = np.square(a - b).sum(axis=1).mean(), 2 * both.var(axis=0).sum()
        share = float(1 - distance / usual) if usual > 1e-12 else 0
        share -= max(self.outcome_likeness(control).share, 0) if control else 0
        # With few cases, few pairs say anything.
        return Excess(share, share * min(len(a), 2 * (len(both) - counts.max())) ** 0.5)

    def column_likeness(self, pairs: Pairs) -> Array:
        """Each column's correlation within the pairs."""
        a, b = (rows[:: 1 + len(rows) // _PAIRS] for rows in pairs)
        squares = np.square(self.x[a] - self.x[b]).sum(axis=0) / max(len(a), 1)
        return np.asarray(1 - squares / (2 * self.variance))

    def telling_columns(self, pairs: Pairs, controls: list[Pairs], usable: Array) -> Array | None:
        """The columns to compare rows by; None unless measurements are alike within the pairs.

        The factors of a designed experiment have few levels, and are few.
        """
        between = np.max([self.column_likeness(control) for control in controls], axis=0)
        usable = usable & (between < 1 - _FOLLOWS)
        alike = usable & (self.column_likeness(pairs) - between >= 0.15)
        enough = (alike & (self.distinct > FEW_VALUES)).sum() >= 2 or alike.sum() >= 8
        return usable if enough else None

    def nearest(self, columns: Array, count: int = 1, barred: Related | None = None) -> Pairs:
        """For each query, the nearest rows that differ from it, and their distances."""
        x = self.x[:, columns]
        lengths, found = np.square(x).sum(axis=1), []
        for rows in np.array_split(self.queries, min(1 + len(x) // 10_000, len(self.queries))):
            squares = (lengths[rows, None] + lengths - 2 * x[rows] @ x.T).round(12)
            squares[squares <= 1e-11] = np.inf
            if barred:
                squares[barred(rows[:, None])] = np.inf
            near = (
                squares.argpartition(count)[:, :count] if count > 1 else squares.argmin(1)[:, None]
            )
            near = np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(), 1)
            found.append((near, np.sqrt(np.take_along_axis(squares, near, 1))))
        near, distances = map(np.concatenate, zip(*found, strict=True))
        return near, distances

    @cached_property
    def neighbour(self) -> Array:
        """Each query's nearest row by all columns."""
        return self.nearest(self.distinct > 1)[0][:, 0]

    def beyond_features(self, pairs: Pairs, columns: Array, related: Related) -> float:
        """How much better a related row tells the outcome than the likest unrelated one does."""
        others = self.queries, self.nearest(columns, barred=related)[0][:, 0]
        return self.outcome_likeness(pairs, others).share

    def hits(self, found: Array, *expected: Array) -> Excess:
        """By how much the queries that `found` a related row exceed the highest expectation."""
        chance = max(float(each.sum()) for each in expected)
        excess = float(found.sum()) - chance
        # Neighbours are often mutual, which doubles the variance.
        return Excess(excess / len(found), excess / (2 * chance + 2) ** 0.5)


class Groups:
    """The rows divided by codes, of which a negative one is a blank."""

    def __init__(self, rows: RankedRows, codes: Array) -> None:
        self.rows, self.present = rows, np.flatnonzero(codes >= 0)
        _, group, self.sizes = np.unique(
            codes[self.present], return_inverse=True, return_counts=True
        )
        self.group = np.full(len(rows), -1)
        self.group[self.present] = group
        order = self.present[np.argsort(group, kind="stable")]
        same = self.group[order[1:]] == self.group[order[:-1]]
        self.pairs = order[1:][same], order[:-1][same]
        self._order = order

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def outcome(self) -> Excess:
        return self.rows.outcome_likeness(self.pairs)

    @cached_property
    def own_outcome(self) -> Excess:
        """Beyond what the next group shares, as it would in a quantity or a sorted table."""
        found = (self.rows.outcome_likeness(self.pairs, pairs) for pairs in self._controls)
        return min(found, key=lambda excess: excess.share)

    def outcome_beyond_features(self, usable: Array) -> float:
        return self.rows.beyond_features(
            self.pairs, usable, lambda at: self.group[at] == self.group
        )

    def share_of(self, nearest: Array) -> Array:
        """Whether each query's neighbour is of its own group."""
        own = self.group[self.rows.queries]
        return np.asarray((own >= 0) & (self.group[nearest] == own))

    def recognised(self, usable: Array) -> Excess:
        """How often a row's nearest neighbour is of its own group."""
        rows = self.rows
        if (columns := rows.telling_columns(self.pairs, self._controls, usable)) is None:
            return Excess()
        nearest = rows.nearest(columns)[0][:, 0]
        own, other = self.group[rows.queries], self.group[nearest]
        strata, stratum = rows.stratum.max() + 1, rows.stratum[nearest]
        cells = np.sort(self.group * strata + rows.stratum)
        wanted, itself = own * strata + stratum, rows.stratum[rows.queries] == stratum
        mates = cells.searchsorted(wanted, "right") - cells.searchsorted(wanted) - itself
        expected = [(own >= 0) * mates / np.maximum(np.bincount(rows.stratum)[stratum] - itself, 1)]
        for order in self._orders:
            place = np.argsort(order)
            beside = (np.abs(place[own] - place[other]) == 1) & (own >= 0) & (other >= 0)
            expected.append(beside * (self.sizes[own] - 1) / (2 * self.sizes[other]))
        return rows.hits(self.share_of(nearest), *expected)

    @cached_property
    def _orders(self) -> list[Array]:
        """The groups by their codes, and by their place in the file."""
        lines = np.bincount(self.group[self.present], self.rows.line[self.present])
        return [np.arange(len(self)), np.argsort(lines / self.sizes)]

    @cached_property
    def _controls(self) -> list[Pairs]:
        """Each row with one of the next group."""
        starts, group = np.cumsum(self.sizes) - self.sizes, self.group[self._order]
        place, controls = np.arange(len(group)) - starts[group], []
        for order in self._orders:
            following = np.empty_like(order)
            following[order] = np.append(order[1:], order[-2])
            other = following[group]
            controls.append((self._order, self._order[starts[other] + place % self.sizes[other]]))
        return controls


class Lines:
    """The rows in the order of the file."""

    def __init__(self, rows: RankedRows) -> None:
        self.rows, self.order = rows, np.argsort(rows.line)
        a, b = (each[:20_000] for each in self.apart(1))
        steps = rows.x[b] - rows.x[a]
        up, down = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
        self.unchanged = 1 - (up + down) / len(steps)
        # A column that the file is sorted by, first or within another, steps mostly one way.
        self.unsorted = np.abs(up - down) <= np.maximum((up + down) / 2, 2 * np.sqrt(up + down))
        self.unsorted &= np.minimum(up, down) > 0
        # What goes with such a column is sorted too.
        keys = np.flatnonzero(~self.unsorted & rows.measured)[:10]
        scores = (rows.x[:_PAIRS] - 0.5) / np.sqrt(rows.variance)
        correlation = scores.T @ scores[:, keys] / len(scores)
        self.unsorted &= (np.abs(correlation) < 0.6).all(axis=1)

    def apart(self, lines: int) -> Pairs:
        return self.order[:-lines], self.order[lines:]

    def outcome_beyond_features(self, window: int) -> float:
        line, columns = self.rows.line, self.rows.distinct > 1
        return self.rows.beyond_features(
            self.apart(1), columns, lambda at: np.abs(line[at] - line) <= window
        )

    def recognised(self, window: int) -> tuple[Excess, Array]:
        """How often a row's nearest neighbour is within so many lines, and those neighbours."""
        rows = self.rows
        control = self.apart(3 * window)
        pairs = self.apart(max(1, window // 4))
        if (columns := rows.telling_columns(pairs, [control], self.unsorted)) is None:
            return Excess(), rows.queries
        # Files are often put together by site and year, which makes no two subjects related.
        if (columns & rows.measured).sum() >= 3:
            columns &= rows.measured
        nearest = rows.nearest(columns)[0][:, 0]
        own, stratum = rows.line[rows.queries], rows.stratum[nearest]
        gap, stride = np.abs(rows.line[nearest] - own), len(rows) + window + 1
        places, here = np.sort(rows.stratum * stride + rows.line), stratum * stride + own
        itself = rows.stratum[rows.queries] == stratum
        mates = places.searchsorted(here + window, "right") - places.searchsorted(here - window)
        chance = (mates - itself) / np.maximum(np.bincount(rows.stratum)[stratum] - itself, 1)
        excess = rows.hits(gap <= window, chance, (2 * window < gap) & (gap <= 3 * window))
        return excess, np.where(gap <= window, nearest, rows.queries)


def clumped(rows: RankedRows) -> float:
    """The outcome's correlation between nearest neighbours, if the rows around them lack it.

    Else 0. An outcome that follows the features fades slowly with distance, and without a gap.
    """
    if rows.measured.sum() < 3:
        return 0
    near, distances = rows.nearest(rows.measured, min(_NEIGHBOURS, len(rows) // 2))
    nearest = rows.queries, near[:, 0]
    ratios = distances[:, :-1].clip(max=1e9) / distances[:, 1:].clip(max=1e9)
    size = ratios.argmin(axis=1) + 1
    # A whole class may well be one cluster.
    small = (size + 1) * 2 <= np.bincount(rows.stratum)[rows.stratum[rows.queries]]
    inside = np.flatnonzero((ratios.min(axis=1) <= 0.6) & (small | (not rows.labelled)))
    beyond = near[inside, size[inside]]
    at_gap = rows.outcome_likeness((inside, near[inside, 0]), (inside, beyond))
    far = np.tile(rows.queries, 4), near[:, -4:].T.ravel()
    fades = (
        len(rows) >= 50 * max(2, len(rows.table.schema.target.classes))
        and rows.outcome_likeness(far).share <= 0.15
        and rows.outcome_likeness(nearest, far).reaches(0.6, 7)
    )
    gap = len(inside) >= len(near) / 2 and at_gap.reaches(0.4, 5)
    return rows.outcome_likeness(nearest).share if gap or fades else 0


def _ranks(x: Array) -> tuple[Array, Array]:
    """Mid-ranks, with a blank in the middle; and each column's number of values."""
    order = np.argsort(x.T, axis=1)
    values, place = np.take_along_axis(x.T, order, axis=1), np.arange(len(x))
    blank, first = np.isnan(values), np.ones(values.shape, dtype=bool)
    first[:, 1:] = values[:, 1:] != values[:, :-1]
    low = np.maximum.accumulate(np.where(first, place, 0), axis=1)
    high = np.where(np.roll(first, -1, axis=1), place, len(x))
    high = np.minimum.accumulate(high[:, ::-1], axis=1)[:, ::-1]
    middle = (low + high + 1) / (2 * np.maximum((~blank).sum(axis=1, keepdims=True), 1))
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.where(blank, 0.5, middle), axis=1)
    return np.ascontiguousarray(ranks.T), (first & ~blank).sum(axis=1)
