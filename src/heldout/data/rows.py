"""Put the rows that have a target in an order of their own, and find their units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.config.registries import COLUMN_KINDS
from heldout.data.features import matrix
from heldout.data.groups import group_ids
from heldout.data.repeats import (
    expected_by_chance,
    find_units,
    likeness,
    numbered,
    with_near_copies,
)
from heldout.data.roles import Roles, extra_values, noting, times
from heldout.data.table import TEST, Schema, Table
from heldout.errors import HeldoutError, raise_all
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target

LARGEST_TARGET = 1e30  # Intervals take sixth powers of the errors.


def labelled_rows(y: Array) -> Array:
    if not len(rows := np.flatnonzero(~np.isnan(y).any(axis=1))):
        raise HeldoutError("No row has a value for every target.", "Check `data.target`.")
    return rows


def shaped(y: Array, target: Target) -> Array:
    """From (rows, columns) floats to the shape and type that `Target` describes."""
    if np.abs(y).max(initial=0) > LARGEST_TARGET:
        raise HeldoutError(
            f"The target reaches {np.abs(y).max():.3g}, past the limit of {LARGEST_TARGET:g}.",
            "Use a larger unit or the logarithm; list a code for no value under `data.missing`.",
        )
    y = y.astype(np.int64) if target.is_classification else y
    return y if len(target.columns) > 1 else y.ravel()


def arrange(
    schema: Schema,
    features: Sequence[Array],
    y: Array,
    key: Array,
    drawn: Array,
    tie: Array,
    part: Array | None,
    roles: Roles,
    config: DataConfig,
) -> Table:
    """The arrays are in the file's order.

    `key` hashes a row's content and `drawn` the part of it that draws its lot. `tie` orders rows
    that differ in identifiers alone.
    """
    rows = labelled_rows(y)
    unlabelled = np.flatnonzero(np.isnan(y).any(axis=1)) + 1
    rows = rows[np.lexsort([by[rows] for by in (tie, part, key) if by is not None])]
    part = None if part is None else part[rows].astype(np.int64)
    errors: list[HeldoutError] = []
    with noting(errors):
        group = group_ids(roles.group, config, key, rows)
    with noting(errors):
        time = times(roles.time, config, rows) if roles.time else None
    raise_all(errors)

    x = matrix(features, rows)
    known = np.ones(len(rows), dtype=bool) if part is None else part != TEST
    alike = likeness(x, time)
    if config.repeats is not None:
        by_chance = config.repeats == "independent"
    else:
        seen = slice(None) if part is None else known
        by_chance = schema.repeats_by_chance or expected_by_chance(
            x[seen], None if time is None else time[seen], alike[seen]
        )
    if not by_chance:
        scaled = [COLUMN_KINDS[f.kind].is_numeric and f.kind != "date" for f in schema.features]
        alike = with_near_copies(alike, x, np.array(scaled), time)
    table = Table(
        replace(
            schema, rows_without_target=tuple(unlabelled.tolist()), repeats_by_chance=by_chance
        ),
        x,
        shaped(y[rows], schema.target),
        rows + 1,
        key[rows],
        find_units(drawn[rows], None if by_chance else alike, group, time, known),
        part,
        {name: extra_values(column, rows) for name, column in roles.extra.items()},
    )
    # Equal rows share a target. Left side by side, they would be all of a row's nearest
    # neighbours, and the first rows would be no random sample.
    return table.take(np.argsort(numbered(table.key), kind="stable")) if by_chance else table
