"""Whether a column goes with a target, for any kind of either, and by unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special, stats

from heldout.config.registries import COLUMN_KINDS
from heldout.data.table import Feature, Table
from heldout.stats.arrays import Array
from heldout.stats.units import Units

MOST_LEVELS = 20
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class FeatureAssociations:
    """By feature: its strongest rank correlation with the target, and the p-value for any."""

    correlation: Array
    p: Array


def target_columns(table: Table) -> Array:
    """The target as numbers: a column per class (one for two), label or numeric target."""
    target = table.schema.target
    if target.is_multiclass:
        return np.asarray(table.y[:, None] == np.arange(len(target.classes)), dtype=float)
    return np.asarray(table.y.reshape(len(table), -1), dtype=float)


def feature_columns(x: Array, features: Sequence[Feature]) -> tuple[Array, Array]:
    """Numbers as they are and categories as indicators, with the feature of each column."""
    blocks = []
    for values, feature in zip(x.T, features, strict=True):
        if COLUMN_KINDS[feature.kind].is_numeric:
            blocks.append(values[:, None])
            continue
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        levels = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        levels = levels.max(initial=0, keepdims=True) if len(levels) <= 2 else levels
        blocks.append(np.where(np.isnan(values)[:, None], np.nan, values[:, None] == levels))
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return np.hstack(blocks), owner


def associate(
    x: Array, features: Sequence[Feature], targets: Array, *samples: Units
) -> FeatureAssociations:
    """Test each feature against the columns of `targets`; the rows are those of `samples`, in turn.

    A pair of columns must pass two tests: Spearman's t test (for two classes, the rank-sum test),
    and a t test on each unit's sum of products of centred ranks. The second allows for any
    dependence within a unit, and for a column whose few odd values would fool the first. A
    feature's p-value is that of its best pair, times the number of its pairs (Bonferroni).
    """
    starts = np.cumsum([0, *(len(units.ids) for units in samples)])[:-1]
    placed, series = list(zip(starts, samples, strict=True)), samples[0].in_blocks
    clusters = np.concatenate([start + units.index() for start, units in placed])
    if series:
        rows = np.concatenate(
            [s + np.argsort(np.asarray(u.time), kind="stable") for s, u in placed]
        )
        x, targets, clusters = x[rows], targets[rows], clusters[rows]
    columns, owner = feature_columns(x, features)
    step, ranked = max(CELLS_AT_ONCE // len(x), 1), _ranks(targets)
    parts = [
        _test_pairs(columns[:, start : start + step], ranked, clusters, series)
        for start in range(0, len(owner), step)
    ]
    correlation, p = np.concatenate(parts, axis=1)
    order = np.lexsort((-np.abs(correlation), p, owner))
    best = order[np.searchsorted(owner[order], np.arange(len(features)))]
    pairs = np.bincount(owner) * targets.shape[1]
    return FeatureAssociations(correlation[best], np.minimum(p[best] * pairs, 1))


def _ranks(values: Array) -> Array:
    return np.asarray(stats.rankdata(values, axis=0, nan_policy="omit"))


def _test_pairs(columns: Array, targets: Array, clusters: Array, series: bool) -> Array:
    """The correlation and p-value of each column with its best target, on the rows it has."""
    seen = ~np.isnan(columns)
    rows = seen.sum(axis=0)
    member = sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    used = ((member @ seen) > 0).sum(axis=0)
    x = np.where(seen, _ranks(columns) - (rows + 1) / 2, 0)
    best = np.stack([np.zeros(len(rows)), np.ones(len(rows))])
    for target in targets.T:
        with np.errstate(divide="ignore", invalid="ignore"):
            y = np.where(seen, target[:, None] - target @ seen / rows, 0)
            sums = member @ (x * y)
            total = sums.sum(axis=0)
            r = (total / np.sqrt((x**2).sum(axis=0) * (y**2).sum(axis=0))).clip(-1, 1)
            free = np.maximum(rows * (_effective_share(x, y) if series else 1) - 2, 1)
            by_row = r * np.sqrt(free / (1 - r**2))
            scatter = np.maximum((sums**2).sum(axis=0) - total**2 / used, 0)
            by_cluster = total / np.sqrt(scatter * used / (used - 1))
        p = 2 * np.maximum(
            special.stdtr(free, -np.abs(by_row)),
            special.stdtr(used - 1, -np.abs(by_cluster)),
        )
        best = np.where(p < best[1], [r, p], best)
    return np.asarray(best)


def _effective_share(x: Array, y: Array) -> Array:
    """What a row of two centred series is worth in independent rows (Bartlett 1935, for AR(1)).

    Blocks of time alone are too alike when a series is short beside its memory.
    """
    lags = [(v[1:] * v[:-1]).sum(axis=0) / (v**2).sum(axis=0) for v in (x, y)]
    # A sample's autocorrelation falls short by about (1 + 3r) / n.
    memory = np.prod([r + (1 + 3 * r) / len(x) for r in lags], axis=0).clip(0, 1)
    return np.asarray((1 - memory) / (1 + memory))
