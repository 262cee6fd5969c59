"""The independent unit, which every split, fold, resample and permutation goes through."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from heldout.stats.arrays import Array

MIN_BLOCKS = 4


@dataclass(frozen=True)
class Units:
    """Which rows belong together.

    `ids` holds a uint64 per row. Rows that share one are a single unit: a subject (`group`) or
    copies of one row (`repeat`). An id is a hash of content, so row order does not change it.
    `time` holds a float per row (days, for dates) where earlier rows must predict later ones.
    """

    kind: Literal["row", "repeat", "group"]
    ids: Array
    time: Array | None = None

    def take(self, rows: Array) -> Self:
        time = None if self.time is None else self.time[rows]
        return replace(self, ids=self.ids[rows], time=time)

    @property
    def noun(self) -> str:
        if self.in_blocks:
            return "block of time"
        return {"row": "row", "repeat": "distinct row", "group": "group"}[self.kind]

    @property
    def in_blocks(self) -> bool:
        return self.time is not None and self.kind != "group"

    def index(self) -> Array:
        """Each row's unit, counted from 0: its group or, failing that, its block of time."""
        if self.in_blocks:
            return self.blocks()
        if self.kind == "row":
            return np.arange(len(self.ids))
        return np.unique(self.ids, return_inverse=True)[1]

    def blocks(self) -> Array:
        """Each row's block among about √(T/2) runs of the T distinct times.

        The blocks grow longer with T, so that neighbours become independent, and more numerous.
        """
        assert self.time is not None
        times, time_index = np.unique(self.time, return_inverse=True)
        count = min(len(times), max(MIN_BLOCKS, int(np.sqrt(len(times) / 2))))
        return np.asarray(time_index * count // len(times))

    def resample(self, rng: np.random.Generator) -> Array:
        """The rows of a bootstrap sample of whole units."""
        unit = self.index()
        count = unit.max() + 1
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        return np.repeat(np.arange(len(unit)), times[unit])

    def permute(self, rng: np.random.Generator) -> Array:
        """For each row, the row whose target it takes when the link to the features is cut.

        A series is rotated, which keeps its autocorrelation. Groups swap targets as wholes: with
        a group of their own size where most have one, so that the rows are a permutation, and
        otherwise with any group, whose rows are stretched or thinned to fit.
        """
        if self.in_blocks:
            assert self.time is not None
            order = np.argsort(self.time, kind="stable")
            return np.roll(order, rng.integers(len(order)))[np.argsort(order)]
        unit = self.index()
        sizes = np.bincount(unit)
        donor = rng.permutation(len(sizes))
        if len(np.unique(sizes)) <= len(sizes) / 4:
            donor[np.argsort(sizes, kind="stable")] = donor[np.argsort(sizes[donor], kind="stable")]
        order = np.lexsort((unit,) if self.time is None else (self.time, unit))
        start = np.cumsum(sizes) - sizes
        place = np.argsort(order) - start[unit]
        return np.asarray(order[start[donor[unit]] + place * sizes[donor[unit]] // sizes[unit]])
