"""For rows of an edited table, the nearest rows of a sketch."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from heldout.data.hashing import matrix_hashes
from heldout.data.identity.alignment import Alignment, distances
from heldout.data.identity.sketch import entropy
from heldout.stats.arrays import Array

_CANDIDATES = 6
_MOST_VIEWS = 3
_FULL_SEARCH = 3e7  # old rows times new ones


@dataclass(frozen=True)
class Neighbours:
    """For each row of `new`, the `nearest` old row, and the `runner_up` that differs from it.

    Old rows that are equal in every aligned column share a `pattern`, and the first of them
    stands for all.
    """

    new: Array
    nearest: Array
    distance: Array
    runner_up: Array
    next_distance: Array
    pattern: Array

    @property
    def chosen(self) -> Array:
        return np.asarray(self.pattern[self.nearest])

    @property
    def clear(self) -> Array:
        """Lowe's (2004) ratio test: the nearest row is far nearer than the next."""
        return np.asarray(self.distance < self.next_distance / 3 - 0.1)


def find_neighbours(alignment: Alignment, old: Array, new: Array) -> Neighbours:
    a = np.nan_to_num(np.column_stack([c.old.middle[old] for c in alignment]), nan=0.49)
    b = np.nan_to_num(np.column_stack([c.new.middle[new] for c in alignment]), nan=0.49)
    pattern = np.zeros(len(alignment[0].old.middle), dtype=np.uint64)
    pattern[old] = matrix_hashes(a.astype(float))
    first = np.unique(pattern[old], return_index=True)[1]
    old, a, count = old[first], a[first], min(_CANDIDATES, len(first))
    # In a large table, a candidate may be up to twice as far away as the best one.
    large, places = len(old) * len(new) > _FULL_SEARCH, range(1, count + 1)
    found = [
        KDTree(a[:, view], balanced_tree=False).query(b[:, view], places, eps=large, p=1)[1]
        for view in _views(a, large)
    ]
    candidates, rows = old[np.hstack(found)], np.arange(len(new))
    costs = distances(alignment, candidates, new[:, None])
    nearest, distance = candidates[rows, costs.argmin(axis=1)], costs.min(axis=1)
    costs[candidates == nearest[:, None]] = np.inf
    runner_up = candidates[rows, costs.argmin(axis=1)]
    return Neighbours(new, nearest, distance, runner_up, costs.min(axis=1), pattern)


def _views(old: Array, large: bool) -> list[list[int]]:
    """Sets of columns to search in. A corrected cell spoils only one, and few are quick."""
    everything = [*range(old.shape[1])]
    views: list[list[int]] = []
    view, bits = [], 0.0
    for column in everything:
        view.append(column)
        bits += entropy(old[:: 1 + len(old) // 5000, column])
        if bits >= 2 * np.log2(len(old) + 1) and len(views) < _MOST_VIEWS:
            views.append(view)
            view, bits = [], 0.0
    return views if large and views else [*views, everything]
