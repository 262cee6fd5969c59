"""Every row that a study has had, with its part in each draw and whether it was explored."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from heldout.data.hashing import mix
from heldout.data.identity.alignment import shuffle
from heldout.data.identity.matching import NONE, join, match_rows
from heldout.data.identity.sketch import FileView, Sketch, sketch
from heldout.data.repeats import numbered, occurrence
from heldout.data.table import Table
from heldout.stats.arrays import Array

UNDRAWN = -1
# Flags: a row served as a train or holdout row, or in nested cross-validation.
EXPLORED, NESTED = 1, 2
_ANCHORS = 300


@dataclass(frozen=True)
class Version:
    """One state of the table. `ids` names the rows of its sketch."""

    ids: Array
    sketch: Sketch


@dataclass(frozen=True)
class Register:
    """A row's id is the hash that it had when it was first seen, and `unit` its unit's then.

    `parts` goes by draw. `versions` has the latest first, and an earlier one for as long as it
    alone holds some row, which may come back. `marks` are those of the first version.
    """

    marks: tuple[str, ...]
    ids: Array
    unit: Array
    explored: Array
    parts: dict[str, Array] = field(default_factory=dict)
    versions: tuple[Version, ...] = ()

    @classmethod
    def empty(cls, marks: tuple[str, ...]) -> Self:
        return cls(marks, np.zeros(0, np.uint64), np.zeros(0, np.uint64), np.zeros(0, np.int8))

    def find(self, ids: Array) -> Array:
        """The index of each of these rows, or NONE."""
        index, pairs = np.full(len(ids), NONE), join(self.ids, ids)
        index[pairs.new] = pairs.old
        return index

    def with_rows(self, ids: Array, unit: Array) -> Self:
        new = self.find(ids) == NONE
        count = int(new.sum())
        return replace(
            self,
            ids=np.append(self.ids, ids[new]),
            unit=np.append(self.unit, unit[new]),
            explored=np.pad(self.explored, (0, count)),
            parts={
                draw: np.pad(part, (0, count), constant_values=UNDRAWN)
                for draw, part in self.parts.items()
            },
        )

    def with_versions(self, *versions: Version) -> Self:
        """An earlier version keeps the rows that later ones lack, and a few to align it by."""
        kept: list[Version] = []
        for version in versions:
            later = np.concatenate([version.ids[:0], *(each.ids for each in kept)])
            shared = np.isin(version.ids, later)
            if not shared.all():
                common = np.flatnonzero(shared)
                shared[common[shuffle(len(common))[:_ANCHORS]]] = False
                rows = np.flatnonzero(~shared)
                kept.append(Version(version.ids[rows], version.sketch.take(rows)))
        return replace(self, versions=tuple(kept))

    def merged(self, other: Self) -> Self:
        """With what another copy has learnt, as in an experiment or on another branch."""
        both = self.with_rows(other.ids, other.unit)
        at, explored, parts = both.find(other.ids), both.explored.copy(), dict(both.parts)
        explored[at] |= other.explored
        for draw, theirs in other.parts.items():
            parts[draw] = ours = both.parts_in(draw)
            ours[at] = np.where(ours[at] == UNDRAWN, theirs, ours[at])
        both = replace(both, explored=explored, parts=parts)
        return both.with_versions(*self.versions, *other.versions)

    def parts_in(self, draw: str) -> Array:
        return np.array(self.parts.get(draw, np.full(len(self.ids), UNDRAWN)), dtype=np.int8)


@dataclass(frozen=True)
class Recognition:
    """The register with a table's rows entered, and for each of these its index there."""

    register: Register
    index: Array
    doubtful: Array


def recognise(table: Table, register: Register) -> Recognition | None:
    """None if the register has rows, but these cannot be matched to them."""
    view = FileView(table)
    ids, doubtful = np.zeros(len(table), dtype=np.uint64), np.zeros(len(table), dtype=bool)
    for version in register.versions:
        if ids.all():
            break
        if matches := match_rows(version.sketch, view, join(version.ids, ids), ids != 0):
            ids = np.where(matches.partner == NONE, ids, version.ids[matches.partner])
            doubtful |= matches.doubtful
    if register.versions and not ids.any():
        return None
    ids[ids == 0] = _unused(first_ids(table)[view.order][ids == 0], register.ids)
    grouped = table.units.kind == "group"
    register = register.with_rows(ids, ids if grouped else table.units.ids[view.order])
    register = register.with_versions(Version(ids, sketch(view)), *register.versions)
    back = np.argsort(view.order)
    return Recognition(register, register.find(ids)[back], doubtful[back])


def first_ids(table: Table) -> Array:
    """Distinct, and ascending in the order in which a table is collected."""
    if table.schema.repeats_by_chance:
        return np.sort(numbered(np.sort(table.key)))
    return np.asarray(table.key + occurrence(table.key))


def _unused(ids: Array, taken: Array) -> Array:
    while (clashes := np.isin(ids, taken)).any():
        ids = np.where(clashes, mix(ids), ids)
    return ids
