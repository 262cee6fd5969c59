"""Which rows are one unit: the rows of a group, or copies of a row."""

import numpy as np

from heldout.data.columns import FEW_VALUES
from heldout.data.hashing import matrix_hashes, mix
from heldout.data.near_copies import near_copies
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array
from heldout.stats.units import Units


def likeness(x: Array, time: Array | None) -> Array:
    """Equal for copies. The same values at another time are another observation."""
    hashes = matrix_hashes(x)
    return hashes if time is None else mix(hashes) + matrix_hashes(time[:, None])


def with_near_copies(alike: Array, x: Array, scaled: Array, time: Array | None) -> Array:
    """`alike`, made equal for copies that were rounded or are partly blank."""
    patterns, first, pattern = np.unique(alike, return_index=True, return_inverse=True)
    copy, original = near_copies(x[first], scaled)
    if time is not None:
        at_once = time[first[copy]] == time[first[original]]
        copy, original = copy[at_once], original[at_once]
    return _lowest_linked(patterns, copy, original)[pattern] if len(copy) else alike


def expected_by_chance(x: Array, time: Array | None, alike: Array) -> bool:
    """Whether independent rows would be alike about as often as these are."""
    rows, counts = len(alike), _counts(alike)
    observed = _pairs(counts)
    if not observed:
        return False
    expected, few_valued = rows * (rows - 1) / 2, True
    # Columns that depend on each other, like the items of a questionnaire, make one pattern
    # commoner than independent columns would.
    common_pattern = counts.max() >= max(10, 0.05 * rows)
    for column in x.T if time is None else (time, *x.T):
        counts = _counts(column)
        expected *= _pairs(counts) / (rows * (rows - 1) / 2)
        few_valued &= len(counts) <= FEW_VALUES + 1
        if expected < observed / 2 and not (common_pattern and few_valued):
            return False
    return True


def occurrence(values: Array) -> Array:
    """For each value, how many equal ones come before it."""
    order, counted = np.argsort(values, kind="stable"), np.empty(len(values), dtype=np.uint64)
    counted[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counted


def numbered(key: Array) -> Array:
    """`key`, with a hash of its own for each further copy of a row."""
    return key + mix(occurrence(key))


def find_units(
    drawn: Array, alike: Array | None, group: Array | None, time: Array | None, known: Array
) -> Units:
    """A row's id comes from its hash in `drawn`. `alike` is None where repeats are independent.

    Copies take the id of their first `known` row, so that no such id depends on a test row.
    """
    if group is not None:
        return Units("group", group if alike is None else _linked(group, alike), time)
    ids, order = np.empty_like(drawn), np.lexsort((~known, drawn))
    ids[order] = numbered(drawn[order])
    if alike is None:
        return Units("row", ids, time)
    order = np.argsort(~known, kind="stable")
    patterns, first = np.unique(alike[order], return_index=True)
    ids = ids[order[first]][np.searchsorted(patterns, alike)]
    return Units("repeat" if len(patterns) < len(drawn) else "row", ids, time)


def _linked(group: Array, alike: Array) -> Array:
    """Groups that hold copies of one row become one unit."""
    groups, member = np.unique(group, return_inverse=True)
    _, first, pattern = np.unique(alike, return_index=True, return_inverse=True)
    partner = member[first[pattern]]
    if (partner == member).all():
        return group
    joined = _lowest_linked(groups, member, partner)
    if (count := len(np.unique(joined))) < len(groups) / 3:
        raise HeldoutError(
            f"Rows with the same features occur in different groups, which joins {len(groups):,} "
            f"groups into {count:,}.",
            "Remove the copies or, if they are separate cases, set `data.repeats: independent`.",
        )
    return np.asarray(joined[member])


def _lowest_linked(ids: Array, a: Array, b: Array) -> Array:
    """For each of the sorted ids, the lowest that a chain of these links leads to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(a)), (a, b)), shape=(len(ids),) * 2)
    component = connected_components(links, directed=False)[1]
    return np.asarray(ids[np.unique(component, return_index=True)[1]][component])


def _counts(values: Array) -> Array:
    return np.unique(values, return_counts=True)[1]


def _pairs(counts: Array) -> float:
    return float(counts @ (counts - 1)) / 2
