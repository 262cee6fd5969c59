"""What is kept of a table so that its rows can be recognised: hashes and ranks, but no value."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from heldout.data.hashing import mix, text_hash
from heldout.data.names import fold
from heldout.data.table import Table
from heldout.stats.arrays import Array

FEW_LEVELS = 50
MISSING_RANK = 0
_COLUMNS_TRIED, _MOST_COLUMNS, _MOST_FACTORS = 300, 96, 12
_SMALL_TABLE = 20_000


@dataclass(frozen=True)
class Sketch:
    """Rows in the file's order, with the ranks of some columns, one column to a row of `ranks`.

    `key` hashes a row's cells and `identifier` its name, if it has one. For each sketched column,
    `names` and `contents` hash its heading and its values, and `places` counts from the left of
    all `width` columns.
    """

    key: Array
    identifier: Array | None
    ranks: Array
    names: Array
    contents: Array
    places: Array
    width: int

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: Array) -> Self:
        identifier = None if self.identifier is None else self.identifier[rows]
        return replace(self, key=self.key[rows], identifier=identifier, ranks=self.ranks[:, rows])


class FileView:
    """A table in the file's order, with its targets and unused columns beside the features."""

    def __init__(self, table: Table) -> None:
        self.order = np.argsort(table.row)
        self.key = table.key[self.order]
        self.repeats_by_chance = table.schema.repeats_by_chance
        self.identifiers = [hashes[self.order] for hashes in table.identifiers]
        self._columns = [*table.y.reshape(len(table), -1).T, *table.unused.values(), *table.x.T]
        features = (feature.name for feature in table.schema.features)
        headings = [*table.schema.target.columns, *table.unused, *features]
        self.names = np.array([text_hash(fold(name)) for name in headings], dtype=np.uint64)

    def __len__(self) -> int:
        return len(self.key)

    def column(self, place: int, rows: Array | slice = slice(None)) -> Array:
        return np.asarray(self._columns[place][self.order[rows]], dtype=float)

    @cached_property
    def contents(self) -> Array:
        return np.array([_content(values) for values in self._columns], dtype=np.uint64)


def sketch(view: FileView) -> Sketch:
    """Columns of few levels come first, as subsets are made by them; then the most telling."""
    width = len(view.names)
    spread = np.linspace(0, width - 1, min(width, _COLUMNS_TRIED), dtype=int)
    tried = np.union1d(spread, np.arange(min(width, _MOST_FACTORS))).tolist()
    budget = 256.0 if len(view) <= _SMALL_TABLE else 128.0  # bits a row
    levels = 2 ** int(np.clip(budget // len(tried), 8, 15))
    ranks = {place: _ranks(view.column(place), levels) for place in tried}
    bits = {place: entropy(ranks[place]) for place in tried}
    chosen = [place for place in tried if 0.2 < bits[place] < 4][:_MOST_FACTORS]
    for place in sorted(set(tried) - set(chosen), key=lambda place: (-bits[place], place)):
        if len(chosen) < _MOST_COLUMNS and sum(bits[other] for other in chosen) < budget:
            chosen.append(place)
    chosen.sort()
    return Sketch(
        view.key,
        next(iter(view.identifiers), None),
        np.array([ranks[place] for place in chosen]),
        view.names[chosen],
        np.array([_content(view.column(place)) for place in chosen], dtype=np.uint64),
        np.array(chosen),
        width,
    )


def entropy(values: Array) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-shares @ np.log2(shares))


def _ranks(values: Array, levels: int) -> Array:
    """Counted from 1. Where there are more distinct values than `levels`, neighbours share one."""
    present = ~np.isnan(values)
    _, rank, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    if len(counts) > levels:
        below = np.cumsum(counts) - counts
        rank = np.unique(below * levels // len(rank), return_inverse=True)[1][rank]
    ranks = np.full(len(values), MISSING_RANK, dtype=np.uint16)
    ranks[present] = rank + 1
    return ranks


def _content(values: Array) -> int:
    return int(mix(np.nan_to_num(values.astype(float)).view(np.uint64)).sum())
