"""Divide rows so that no unit is split and no later row predicts an earlier one.

Every partition, fold and inner split comes from `divide`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.data.hashing import mix
from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array

UNUSED = -1


@dataclass(frozen=True)
class Split:
    """Indices of the rows to fit on, and of those to score."""

    fit: Array
    score: Array


def divide(table: Table, shares: Sequence[float], seed: int, gap: float = 0) -> Array:
    """Each row's part, as an index into `shares`; UNUSED where time order leaves a row out."""
    wanted = np.asarray(shares, dtype=float) / sum(shares)
    ids, unit = np.unique(table.units.ids, return_inverse=True)
    keys = _random_keys(ids, seed)
    if table.units.time is None:
        return _stratified(unit, keys, table.schema.target.kind.strata(table.y), wanted)[unit]
    return _in_time(table, unit, keys, wanted, gap)


def hold_out(table: Table, share: float, seed: int, gap: float = 0) -> Split:
    part = divide(table, [1 - share, share], seed, gap)
    return _checked(table, Split(np.flatnonzero(part == 0), np.flatnonzero(part == 1)))


def folds(table: Table, count: int, seed: int, gap: float = 0) -> list[Split]:
    """Stratified folds of whole units or, in time, forward-chaining ones."""
    if table.units.time is None:
        part = divide(table, [1] * count, seed)
        splits = [Split(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(count)]
    else:
        parts = (divide(table, [k + 1, 1, count - k - 1], seed, gap) for k in range(count))
        splits = [Split(np.flatnonzero(part == 0), np.flatnonzero(part == 1)) for part in parts]
    return [_checked(table, split) for split in splits]


def _checked(table: Table, split: Split) -> Split:
    if len(split.fit) and len(split.score):
        return split
    units = table.units
    count = len(np.unique(units.ids if units.time is None else units.time))
    noun = "distinct times" if units.time is not None else f"{units.kind}s"
    raise HeldoutError(
        f"{count} {noun} are too few to fill every fold.",
        "Lower `selection.folds` or `partition.gap`, or collect more data.",
    )


def _random_keys(ids: Array, seed: int) -> Array:
    """A random number per unit that depends on that unit alone."""
    return mix(ids + np.uint64(derive_seed(seed, "lots") * 0x9E3779B97F4A7C15 % 2**64))


def _stratified(unit: Array, keys: Array, strata: Array, shares: Array) -> Array:
    """Deal whole units, stratum by stratum, in the order of their random keys."""
    sizes = np.bincount(unit)
    stratum = _unit_strata(unit, strata)
    part = np.empty(len(sizes), dtype=int)
    owed = np.zeros(len(shares))
    order = np.lexsort((keys, stratum))
    for members in np.split(order, np.flatnonzero(np.diff(stratum[order])) + 1):
        # Carrying the remainders keeps the totals right when there are many small strata.
        counts = _apportion(len(members), shares, owed)
        owed += len(members) * shares - counts
        part[members] = np.repeat(np.arange(len(shares)), counts)
    return part


def _unit_strata(unit: Array, strata: Array) -> Array:
    """A unit counts under the rarest stratum that it holds, so rare classes reach every part."""
    values, stratum = np.unique(strata, return_inverse=True)
    holders = np.bincount(np.unique(unit * len(values) + stratum) % len(values))
    rank = np.argsort(np.argsort(holders, kind="stable"))
    rarest = np.full(unit.max() + 1, len(values))
    np.minimum.at(rarest, unit, rank[stratum])
    return rarest


def _apportion(count: int, shares: Array, owed: Array) -> Array:
    """Whole numbers near `count * shares`, with no part left empty while there are enough."""
    ideal, open_parts = count * shares, shares > 0
    counts = np.floor(ideal + 1e-9).astype(int)
    if count >= open_parts.sum():
        counts = np.maximum(counts, open_parts)
    while counts.sum() > count:
        counts[np.argmax(np.where(counts > 1, counts - ideal, -np.inf))] -= 1
    spare = np.argsort(np.where(open_parts, counts - ideal - owed, np.inf), kind="stable")
    counts[spare[: count - counts.sum()]] += 1
    return np.asarray(counts)


def _in_time(table: Table, unit: Array, keys: Array, shares: Array, gap: float) -> Array:
    """Cut time at the shares, equal times together.

    With groups, the groups too are cut, in the order of their mean time, and a row is used only
    where both cuts agree: later parts then hold new subjects at later times.
    """
    time = table.units.time
    assert time is not None
    moments, moment, sizes = np.unique(time, return_inverse=True, return_counts=True)
    period = _cut(sizes, shares)
    next_start = np.append(moments, np.inf)[np.searchsorted(period, period, side="right")]
    part = np.where(next_start - moments > gap, period, UNUSED)[moment]
    if table.units.kind != "group":
        return part
    sizes = np.bincount(unit)
    order = np.lexsort((keys, np.bincount(unit, time) / sizes))
    cohort = np.empty(len(sizes), dtype=int)
    cohort[order] = _cut(sizes[order], shares)
    return np.where(cohort[unit] == part, part, UNUSED)


def _cut(sizes: Array, shares: Array) -> Array:
    """The part of each of a row of blocks, by where the block's middle falls."""
    middle = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    return np.asarray(np.searchsorted(np.cumsum(shares)[:-1], middle))
