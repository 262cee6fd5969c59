"""From the config's source to one typed table."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.config import Config
from heldout.data.checks.cells import positive_is_a_guess
from heldout.data.columns import Column, as_kind
from heldout.data.conform import conform
from heldout.data.features import choose_features
from heldout.data.groups import possible_groupings, refuse_few_groups
from heldout.data.hashing import cell_hashes, row_hashes
from heldout.data.identifiers import (
    could_be_time,
    profile,
    refuse_undeclared_subjects,
)
from heldout.data.marks import marks
from heldout.data.missing_codes import missing_codes
from heldout.data.names import fold, listing
from heldout.data.roles import find_roles, noting, parts, require
from heldout.data.rows import arrange, labelled_rows
from heldout.data.sources import load_source
from heldout.data.table import TEST, Feature, Schema, Table
from heldout.data.target import read_target
from heldout.errors import HeldoutError, raise_all

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["collect", "conform", "inferred_settings"]

_WRITTEN_COLUMNS = 60
_STRAYS_KEPT = 100
_DRAWING_COLUMNS = 100
_UNUSED_KEPT = 30


def collect(config: Config, frame: "pd.DataFrame | None" = None) -> Table:
    """Where the config gives a split, meaning is inferred without its test rows."""
    source = load_source(config, frame)
    data, roles = source.config, find_roles(source, config.extra_columns)
    part = parts(roles.split, data) if roles.split else None
    known = np.ones(len(source), dtype=bool) if part is None else part != TEST
    if not known.any():
        raise HeldoutError("`data.split` makes every row a test row.", "Mark some as train.")
    targets = [as_kind(c, roles.types.get(c.name, c.kind), data) for c in roles.targets]
    set_apart = {column.name for column in (*targets, roles.split) if column}
    columns = [column for column in source.columns if column.name not in set_apart]
    profiles = [profile(column, known, len(columns)) for column in columns]
    described = list(zip(columns, profiles, strict=True))
    # A remark that every row shares says nothing; a column of zeros may vary once rows are added.
    keyed = roles.targets + [
        column
        for column, seen in described
        if not (seen.names_rows or (seen.constant and column.is_coded))
    ]
    drawing = roles.drawn_by or _some_of(keyed)
    key = row_hashes(keyed, len(source))
    same = sorted(c.name for c in drawing) == sorted(c.name for c in keyed)
    drawn = key if same else row_hashes(drawing, len(source))

    errors: list[HeldoutError] = []
    with noting(errors):
        target, y = read_target(targets, data, known)
        rows = labelled_rows(y)
        if part is not None:
            require(part, rows, str(data.split), "split")
    with noting(errors):
        features, dropped = choose_features(columns, profiles, roles, data, known)
    for column, seen in described if data.group is None and not data.group_rows else ():
        with noting(errors):
            refuse_undeclared_subjects(column, seen, key)
    raise_all(errors)

    classes = [as_kind(column, "category", data) for column in targets if target.classes]
    schema = Schema(
        target,
        tuple(Feature(c.name, c.kind, c.labels, c.nominal, c.notation) for c in features),
        dropped,
        group=roles.group[0].name if roles.group else None,
        time=roles.time.name if roles.time else None,
        keyed=tuple(column.name for column in keyed),
        notes=(*source.notes, *_remarks([*targets, *features]), *_merged([*classes, *features])),
        strays={c.name: dict(list(c.strays.items())[:_STRAYS_KEPT]) for c in features if c.strays},
        possible_times=tuple(c.name for c, seen in described if could_be_time(c, seen)),
        missing_codes=missing_codes([*(() if target.classes else targets), *features], known),
    )
    identifiers = [column for column, seen in described if seen.names_rows]
    tie = row_hashes(identifiers, len(source))
    table = arrange(schema, [c.values for c in features], y, key, drawn, tie, part, roles, data)
    refuse_few_groups(table, config)
    names = {column.name for column in features}
    groupings = [] if data.group is False else possible_groupings(described, names, data)
    found = marks(keyed, roles.targets, key, table.schema.repeats_by_chance)
    used = {column.name for column in (*features, *identifiers)}
    unused = [c for c, seen in described if c.name not in used and not seen.constant]
    # Of several identifiers, a row counter is the likeliest to be dealt anew.
    identifiers.sort(key=lambda column: dropped.get(column.name) == "row counter")
    return replace(
        table,
        schema=replace(table.schema, marks=found),
        groupings=tuple(replace(each, codes=each.codes[table.row - 1]) for each in groupings),
        identifiers=tuple(cell_hashes(c, "")[table.row - 1] for c in identifiers[:_UNUSED_KEPT]),
        unused={c.name: c.values[table.row - 1] for c in unused[:_UNUSED_KEPT]},
    )


def inferred_settings(config: Config, table: Table) -> dict[str, Any]:
    """The `data:` keys that, written down, give the same table.

    Of a wide table, only the columns that are not plain numbers or constants are listed.
    """
    schema, target = table.schema, table.schema.target
    settings: dict[str, Any] = {"task": target.task}
    # A guess that was written down would pass for the user's choice.
    if target.positive is not None and not positive_is_a_guess(target, config):
        settings["positive"] = target.positive
    narrow = len(schema.features) + len(schema.dropped) <= _WRITTEN_COLUMNS
    # Under `types`, a column would stay a feature once the user names it as `time`.
    plain = [
        f
        for f in schema.features
        if f.name in config.data.types or f.name not in schema.possible_times
    ]
    types = {f.name: f.kind for f in plain if narrow or f.kind != "number"}
    drop = [n for n, why in schema.dropped.items() if narrow or why not in ("constant", "empty")]
    listed = {"types": types if len(types) <= _WRITTEN_COLUMNS else config.data.types, "drop": drop}
    return settings | {key: value for key, value in listed.items() if value}


def _some_of(columns: list[Column]) -> list[Column]:
    """Some from all over the table, whatever the columns' order."""
    if len(columns) <= _DRAWING_COLUMNS:
        return columns
    by_name = sorted(columns, key=lambda column: fold(column.name))
    return [by_name[k * len(columns) // _DRAWING_COLUMNS] for k in range(_DRAWING_COLUMNS)]


def _remarks(columns: list[Column]) -> list[str]:
    found = defaultdict(list)
    for column in columns:
        if column.infinite:
            infinite = "Infinite values were read as missing in {}."
            found[infinite].append(f"{column.name!r} ({column.infinite:,})")
        for remark in column.remarks:
            found[remark].append(repr(column.name))
    return [remark.format(listing(names)) for remark, names in found.items()]


def _merged(columns: list[Column]) -> list[str]:
    found = [
        f"{' and '.join(map(repr, spellings))} in {column.name!r}"
        for column in columns
        for spellings in column.merged
    ]
    return [f"Taken as one label: {listing(found, 3)}."] if found else []
