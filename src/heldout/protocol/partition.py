"""Set the test rows apart, and lay out how the others are used to choose."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.config import Config
from heldout.data.table import EXCLUDED, HOLDOUT, PARTS, TEST, TRAIN, Table
from heldout.errors import HeldoutError, raise_all
from heldout.protocol.splits import UNUSED, Split, divide, folds
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array

NESTED_REPEATS = 3
# With `selection.method` left out: the units that make one holdout enough, in all and in the
# rarest class; and the rows from which three folds, or a single round of them, are enough.
HOLDOUT_UNITS, HOLDOUT_UNITS_PER_CLASS = 4000, 100
THREE_FOLDS_FROM = 2000
THOROUGH_REPEATS = 3


@dataclass(frozen=True)
class Development:
    """The train and holdout rows: all that any choice may see.

    Settings are scored on `splits`; the chosen ones are fitted on the rows `refit`.
    """

    table: Table
    splits: tuple[Split, ...]
    refit: Array

    @property
    def is_holdout(self) -> bool:
        return len(self.splits) == 1

    @property
    def scored(self) -> Array:
        """The rows that the splits score, one split after another."""
        return np.concatenate([split.score for split in self.splits])

    @property
    def folds(self) -> int:
        """The splits of one repeat."""
        return len(self.splits) // max(1, len(self.scored) // len(self.table))


@dataclass(frozen=True)
class Assignment:
    """Every row's part (an index into PARTS) with its hashes and time, but no other value."""

    row: Array
    part: Array
    key: Array
    unit: Array
    time: Array | None = None


@dataclass(frozen=True)
class Partition:
    development: Development
    test: Table
    assignment: Assignment
    repeat: int = 0
    drawn_from: int = 0  # rows that the test rows were drawn from; 0 if the user named them


def partition(table: Table, config: Config) -> list[Partition]:
    """One partition or, when nested, one per outer fold after a first that has no test rows.

    The first is always the one whose models the study keeps.
    """
    return [partition_at(table, config, index) for index in range(partition_count(table, config))]


def partition_count(table: Table, config: Config) -> int:
    if config.selection.method != "nested":
        return 1
    return 1 + config.selection.fold_count * _repeats(table, config, NESTED_REPEATS)


def partition_at(table: Table, config: Config, index: int) -> Partition:
    repeat, fold = divmod(max(index - 1, 0), config.selection.fold_count)
    if config.selection.method != "nested":
        part = three_parts(table, config)
    elif table.part is not None:
        raise HeldoutError(
            "Nested cross-validation tests on every row, but `data.split` names the test rows.",
            "Use `selection.method: cv`, or move the column from `data.split` to `data.drop`.",
        )
    elif index == 0:
        _refuse_small_classes(table)
        part = np.full(len(table), TRAIN)
    else:
        outer = _folds(table, config, "outer", repeat)[fold]
        part = np.full(len(table), EXCLUDED)
        part[outer.fit], part[outer.score] = TRAIN, TEST
    known = np.flatnonzero(part <= HOLDOUT)
    table = _without_constants(table, known)
    development = _development(table.take(known), part[known], config)
    assignment = Assignment(table.row, part, table.key, table.units.ids, table.units.time)
    test, drawn_from = table.take(np.flatnonzero(part == TEST)), len(table) * (table.part is None)
    return Partition(development, test, assignment, repeat, drawn_from)


def every_row(table: Table, development: Development) -> Development:
    """For the final model: all rows that the user has not excluded, with the study's columns."""
    schema = development.table.schema
    if table.part is not None:
        table = table.take(np.flatnonzero(table.part != EXCLUDED))
    used = {feature.name for feature in schema.features}
    columns = [feature.name in used for feature in table.schema.features]
    x = table.x if all(columns) else table.x[:, columns]
    return Development(replace(table, schema=schema, x=x), (), np.arange(len(table)))


def three_parts(table: Table, config: Config) -> Array:
    shares, seed = config.partition, derive_seed(config.seed, "partition")
    if table.part is None:
        _refuse_small_classes(table)
        wanted = [1 - shares.holdout - shares.test, shares.holdout, shares.test]
        kept = table.kept_part
        part = divide(table, wanted, seed, shares.gap) if kept is None else kept.astype(int)
    else:
        part = table.part.astype(int)
        _refuse_leaky_split(table, part)
        train = np.flatnonzero(part == TRAIN)
        if len(train) and HOLDOUT not in part and _carves_a_holdout(table.take(train), config):
            wanted = [1 - shares.holdout - shares.test, shares.holdout]
            part[train] = divide(table.take(train), wanted, seed, shares.gap)
    part[part == UNUSED] = EXCLUDED
    needed = (TRAIN, HOLDOUT, TEST) if config.selection.method == "holdout" else (TRAIN, TEST)
    for empty in set(needed) - set(np.unique(part).tolist()):
        count = len(np.unique(table.units.ids))
        raise HeldoutError(
            f"No rows fall in the {PARTS[empty]} part ({len(table)} rows, {count} "
            f"{'groups' if table.units.kind == 'group' else 'distinct'}).",
            "Check `partition`, `data.split`, `data.group` and `data.time`, or collect more data.",
        )
    return part


def _development(table: Table, part: Array, config: Config) -> Development:
    method = config.selection.method
    if method is None and (splits := _folds_by_size(table, part, config)):
        return Development(table, tuple(splits), np.arange(len(table)))
    if method in ("holdout", None):
        split = Split(np.flatnonzero(part == TRAIN), np.flatnonzero(part == HOLDOUT))
        return Development(table, (split,), split.fit)
    repeats = _repeats(table, config, 1) if method == "cv" else 1
    splits = [split for r in range(repeats) for split in _folds(table, config, "folds", r)]
    return Development(table, tuple(splits), np.arange(len(table)))


def _folds_by_size(table: Table, part: Array, config: Config) -> list[Split]:
    """None where a holdout is enough, is the user's own, or is all that the rows allow."""
    selection, held = config.selection, np.flatnonzero(part == HOLDOUT)
    if len(held) and not (selection.folds or selection.repeats):
        named = table.part is not None and HOLDOUT in table.part
        if named or _is_large(table.take(held), 1):
            return []
    large, thorough = len(table) >= THREE_FOLDS_FROM, config.effort == "thorough"
    most = 3 if config.effort == "quick" or (large and not thorough) else 5
    repeats = _repeats(table, config, THOROUGH_REPEATS if thorough and not large else 1)
    counts = [selection.folds] if selection.folds else range(most, 1, -1)
    for count in counts:
        try:
            return [s for r in range(repeats) for s in _folds(table, config, "folds", r, count)]
        except HeldoutError:
            if count == counts[-1] and (selection.folds or not len(held)):
                raise
    return []


def _carves_a_holdout(train: Table, config: Config) -> bool:
    """From the training rows of a `data.split` that names none."""
    method, shares = config.selection.method, config.partition
    return method == "holdout" if method else _is_large(train, shares.holdout / (1 - shares.test))


def _is_large(table: Table, share: float) -> bool:
    """Whether that share of the rows is enough to choose on."""
    ids, target = table.units.ids, table.schema.target
    if share * len(np.unique(ids)) < HOLDOUT_UNITS:
        return False
    columns = table.y.reshape(len(table), -1).T
    classes = (y == k for y in columns for k in range(len(target.classes)))
    return all(share * len(np.unique(ids[rows])) >= HOLDOUT_UNITS_PER_CLASS for rows in classes)


def _folds(table: Table, config: Config, name: str, repeat: int, count: int = 0) -> list[Split]:
    seed = derive_seed(config.seed, name, repeat)
    return folds(table, count or config.selection.fold_count, seed, config.partition.gap)


def _repeats(table: Table, config: Config, default: int) -> int:
    return 1 if table.units.time is not None else config.selection.repeats or default


def _without_constants(table: Table, known: Array) -> Table:
    """Whether a column varies is judged without the test rows, like everything else."""
    x = table.x[known]
    missing = np.isnan(x)
    varies = np.fmin.reduce(x) < np.fmax.reduce(x)
    varies |= missing.any(axis=0) & ~missing.all(axis=0)
    if varies.all() or not varies.any():
        return table
    features = list(zip(table.schema.features, varies, strict=True))
    dropped = {f.name: "constant outside the test rows" for f, keep in features if not keep}
    schema = replace(
        table.schema,
        features=tuple(f for f, keep in features if keep),
        dropped=table.schema.dropped | dropped,
    )
    return replace(table, schema=schema, x=np.ascontiguousarray(table.x[:, varies]))


def _refuse_small_classes(table: Table) -> None:
    target = table.schema.target
    if not target.is_single_label:
        return
    noun = "group" if table.units.kind == "group" else "distinct row"
    counts = [len(np.unique(table.units.ids[table.y == k])) for k in range(len(target.classes))]
    raise_all(
        [
            HeldoutError(
                f"Class {name!r} has {count} {noun}{'s' * (count != 1)}, too few to fit, "
                "choose and test on.",
                "Merge it with another class, remove its rows, or collect at least 3.",
            )
            for name, count in zip(target.classes, counts, strict=True)
            if count < 3
        ]
    )


def _refuse_leaky_split(table: Table, part: Array) -> None:
    """A split of the user's own must respect the groups and the time that they declared."""
    units = table.units
    for earlier, later in ((TRAIN, HOLDOUT), (TRAIN, TEST), (HOLDOUT, TEST)):
        a, b = part == earlier, part == later
        both = f"{PARTS[earlier]} and {PARTS[later]}"
        shared = a & np.isin(units.ids, units.ids[b])
        if units.kind == "group" and shared.any():
            raise HeldoutError(
                f"`data.split` puts the group of row {table.row[shared].min()} in both {both}.",
                "Keep each group in one part, or leave `data.split` out.",
            )
        if units.time is None or not (a.any() and b.any()):
            continue
        if units.time[a].max() > units.time[b].min():
            raise HeldoutError(
                f"`data.split` lets {both} overlap in time.",
                "Put earlier rows in earlier parts, or leave `data.split` or `data.time` out.",
            )
