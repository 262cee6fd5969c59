"""The independent unit, which every split, fold, resample and permutation goes through."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from heldout.stats.arrays import Array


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
