"""Give the rows that a study has had their earlier parts, and draw parts for the others."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.config import Config
from heldout.data.repeats import numbered
from heldout.data.table import EXCLUDED, HOLDOUT, TEST, TRAIN, Table
from heldout.errors import HeldoutError
from heldout.protocol.partition import three_parts
from heldout.protocol.register import EXPLORED, NESTED, UNDRAWN, Recognition, Register
from heldout.protocol.splits import UNUSED, divide
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array

# The share of the test rows that may be given up before a draw is past keeping.
MOST_LOST = 0.25


@dataclass(frozen=True)
class Placement:
    """How a collected table becomes the study's: in this `order`, with these units and parts.

    Rows keep their order and their units' ids too, so that an edit moves none to another fold.
    """

    order: Array
    unit: Array
    part: Array | None = None

    def apply(self, table: Table) -> Table:
        table = table.take(self.order)
        return replace(table, units=replace(table.units, ids=self.unit), kept_part=self.part)


def place(table: Table, config: Config, found: Recognition) -> tuple[Placement, Register, int]:
    """Also the register after this run, and how many of its test rows were explored before."""
    register = found.register
    order = np.argsort(register.ids[found.index])
    index = found.index[order]
    placement = Placement(order, _unit_ids(table, register.unit[found.index], found.index)[order])
    table, explored, parts = placement.apply(table), register.explored.copy(), dict(register.parts)
    if config.selection.method == "nested":
        tested = explored[index] & EXPLORED
        explored[index] |= NESTED
    else:
        if table.part is None:
            draw = _draw_name(table, config)
            parts[draw] = register.parts_in(draw)
            kept = _kept_parts(table, config, parts[draw][index], found.doubtful[order])
            table = replace(table, kept_part=kept)
        part = three_parts(table, config)
        if table.part is None:
            parts[draw][index], placement = part, replace(placement, part=part)
        tested = explored[index[part == TEST]]
        explored[index[part <= HOLDOUT]] |= EXPLORED
    register = replace(register, explored=explored, parts=parts)
    return placement, register, int(np.count_nonzero(tested))


def _draw_name(table: Table, config: Config) -> str:
    shares, units = config.partition, table.units
    by = ["group"] * (units.kind == "group") + ["time"] * (units.time is not None)
    return " ".join(map(str, [config.seed, shares.holdout, shares.test, float(shares.gap), *by]))


def _unit_ids(table: Table, earlier: Array, seniority: Array) -> Array:
    """A group goes by its label. Copies take the id that the first known of them had."""
    if table.units.kind == "group":
        return table.units.ids
    order = np.argsort(seniority)
    _, first, unit = np.unique(table.units.ids[order], return_index=True, return_inverse=True)
    # Rows that have ceased to be copies would share one.
    ids, distinct = earlier[order][first], np.empty(len(first), dtype=np.uint64)
    by_id = np.lexsort((first, ids))
    distinct[by_id] = numbered(ids[by_id])
    return np.asarray(distinct[unit][np.argsort(order)])


def _kept_parts(table: Table, config: Config, earlier: Array, doubtful: Array) -> Array | None:
    """None where a new draw cannot be avoided."""
    if not (tested := int((earlier == TEST).sum())):
        return None
    if (doubtful & (earlier == TEST)).sum() > MOST_LOST * tested:
        raise UnmatchedRowsError("Too little is left of the table to tell its rows apart.")
    if table.units.time is None:
        part = _by_unit(table, config, np.where(earlier == EXCLUDED, UNDRAWN, earlier), doubtful)
    else:
        part = _by_period(table, config, earlier)
    lost = ((earlier == TEST) & (part != TEST)).sum()
    regrouped = table.units.kind == "group" or table.units.time is not None
    if (regrouped and lost > MOST_LOST * tested) or len({*part.tolist()} & {TRAIN, TEST}) < 2:
        return None
    return part


def _by_unit(table: Table, config: Config, earlier: Array, doubtful: Array) -> Array:
    """A unit takes the earliest part that any of its rows had, so none moves towards the test."""
    ids, unit = np.unique(table.units.ids, return_inverse=True)
    part = np.full(len(ids), EXCLUDED)
    np.minimum.at(part, unit[earlier != UNDRAWN], earlier[earlier != UNDRAWN])
    if len(new := np.flatnonzero(part[unit] == EXCLUDED)):
        shares = config.partition
        wanted = np.array([1 - shares.holdout - shares.test, shares.holdout, shares.test])
        owed = np.maximum(wanted * len(ids) - np.bincount(part, minlength=EXCLUDED)[:EXCLUDED], 0)
        part[unit[new]] = divide(table.take(new), owed, derive_seed(config.seed, "partition"))
    # Where a row might be an explored one, it is not tested.
    if table.units.kind != "group":
        part[unit[doubtful & (part[unit] == TEST)]] = TRAIN
    return np.asarray(part[unit])


def _by_period(table: Table, config: Config, earlier: Array) -> Array:
    """The periods stay. A row whose time or group no longer fits its part is left out."""
    time, gap = table.units.time, config.partition.gap
    assert time is not None
    starts = [_start(time, earlier, later) for later in (HOLDOUT, TEST)]
    starts[0] = min(starts)
    period = np.searchsorted(starts, time, side="right")
    part = np.where(np.append(starts, np.inf)[period] - time > gap, period, UNUSED)
    part[(earlier != UNDRAWN) & (earlier != part)] = UNUSED
    _, unit = np.unique(table.units.ids, return_inverse=True)
    first = np.full(unit.max() + 1, EXCLUDED)
    for known in (earlier != UNDRAWN, first[unit] == EXCLUDED):
        rows = known & (part != UNUSED) & (first[unit] == EXCLUDED)
        np.minimum.at(first, unit[rows], part[rows])
    return np.where(part == first[unit], part, UNUSED)


def _start(time: Array, earlier: Array, part: int) -> float:
    """The time from which a part runs: the one that the fewest corrected times contradict."""
    rows = np.flatnonzero((earlier != UNDRAWN) & (earlier != EXCLUDED))
    rows = rows[np.argsort(time[rows], kind="stable")]
    later = earlier[rows] >= part
    return float(time[rows[np.argmin(np.append(0, np.cumsum(np.where(later, 1, -1)))[:-1])]])


class UnmatchedRowsError(HeldoutError):
    """The table's rows cannot be told to be, or not to be, those that the study has explored."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
