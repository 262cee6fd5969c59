"""New rows, read into a study's schema."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns import Column, as_kind, by_label, parse_cells, strictly
from heldout.data.columns.category import labels_like
from heldout.data.columns.date import declared
from heldout.data.columns.number import finite
from heldout.data.dates import read_dates
from heldout.data.features import matrix
from heldout.data.hashing import row_hashes
from heldout.data.labels import match_labels
from heldout.data.marks import marks
from heldout.data.names import Lookup, listing
from heldout.data.notation import PROPORTIONS, Notation
from heldout.data.quantities import new_numbers
from heldout.data.raw import from_frame
from heldout.data.roles import Roles, extra_values, noting
from heldout.data.rows import arrange, shaped
from heldout.data.sources import SourceTable, read_other, typed
from heldout.data.table import Feature, Schema, Table
from heldout.errors import HeldoutError, raise_all, suggest
from heldout.stats.arrays import Array
from heldout.stats.units import Units

if TYPE_CHECKING:
    import pandas as pd


def conform(source: "Path | pd.DataFrame", schema: Schema, config: Config, labelled: bool) -> Table:
    """Columns are matched by name. Without labels, every row is kept, in the source's order.

    Keys equal the study's for the same rows if the source has every column of `schema.keyed`.
    """
    data, target = config.data, schema.target
    needed = [feature.name for feature in schema.features]
    needed += [a.column for a in config.algorithms.values() if a.column]
    grouped_by = data.group_columns or ([schema.group] if schema.group else [])
    if labelled:
        needed += [*target.columns, *(name for name in (*grouped_by, schema.time) if name)]
    new = (
        read_other(source, data, needed)
        if isinstance(source, Path)
        else typed(from_frame(source), data)
    )
    columns = _matched(new, needed, [*schema.keyed, *config.extra_columns])
    errors: list[HeldoutError] = []
    read = []
    for feature in schema.features:
        with noting(errors):
            read.append(_read_feature(columns[feature.name], feature, schema, new))
    raise_all(errors)
    schema = replace(schema, features=tuple(feature for feature, _ in read), notes=new.notes)
    features = [values for _, values in read]
    keyed = [columns[name] for name in schema.keyed if name in columns]
    key, rows = row_hashes(keyed, len(new)), np.arange(len(new))
    extra = {name: columns[name] for name in config.extra_columns if name in columns}
    if not labelled:
        y = shaped(np.zeros((len(new), len(target.columns))), target)
        units = Units("row", rows.astype(np.uint64))
        extras = {name: extra_values(column, rows) for name, column in extra.items()}
        schema = replace(schema, rows_without_target=())
        return Table(schema, matrix(features, rows), y, rows + 1, key, units, None, extras)
    targets = [columns[name] for name in target.columns]
    group = [columns[name] for name in grouped_by]
    time = columns[schema.time] if schema.time else None
    roles = Roles(targets, group, time, None, {}, set(), extra)
    schema = replace(schema, marks=marks(keyed, targets, key, schema.repeats_by_chance))
    y, tie = target.kind.encode(targets, target, data), row_hashes(new.columns, len(new))
    return arrange(schema, features, y, key, key, tie, None, roles, data)


def _matched(new: SourceTable, needed: list[str], optional: list[str]) -> dict[str, Column]:
    lookup = Lookup(column.name for column in new.columns)
    indices = {name: lookup.get(name) for name in (*needed, *optional)}
    if absent := [name for name in dict.fromkeys(needed) if indices[name] is None]:
        spare = [c.name for c in new.columns if c.name not in indices]
        raise HeldoutError(
            f"The new rows lack the column(s) {listing(list(map(repr, absent)))}.",
            "Add them, with empty cells where there is no value."
            + (f" Or rename one. {suggest(absent[0], spare)}" if spare else ""),
        )
    return {name: new.columns[index] for name, index in indices.items() if index is not None}


def _read_feature(
    column: Column, feature: Feature, schema: Schema, new: SourceTable
) -> tuple[Feature, Array]:
    try:
        if COLUMN_KINDS[feature.kind].is_categorical:
            column = labels_like(column, feature.categories, new.config)
            codes = match_labels(feature.name, feature.categories, column.labels)
            return feature, by_label(column, codes).astype(float)
        known = schema.strays.get(feature.name, {})
        column = _as_in_the_study(column, feature, known, new.config)
    except ValueError as error:
        raise HeldoutError(str(error), "Write this column as the study's table does.") from None
    # No check reports on new rows, so only words that the study has shown pass as missing.
    strays = {word: row for word, row in column.strays.items() if word not in {"None", *known}}
    column = strictly(replace(column, strays=strays), "Column")
    if column.is_coded:
        # New texts are numbered on from the study's, so equal codes still mean equal texts.
        texts = {t: i for i, t in enumerate(dict.fromkeys((*feature.categories, *column.labels)))}
        values = by_label(column, [texts[text] for text in column.labels])
        return replace(feature, categories=tuple(texts)), values
    return feature, column.values


def _as_in_the_study(
    column: Column, feature: Feature, strays: Collection[str], config: DataConfig
) -> Column:
    """Units and the century come from the study, since a few new rows cannot show them."""
    if feature.kind not in ("number", "date"):
        return as_kind(column, feature.kind, config)
    notation = notation_of(feature, config)
    plain = not (column.notation or column.strays or column.ambiguity)
    if column.kind == feature.kind == "number" and plain and "" in dict(notation.units):
        return column
    texts = [text for text in column.distinct[0] if text not in strays]
    if feature.kind == "date":
        values = read_dates(feature.name, texts, notation)[0]
    else:
        values = new_numbers(feature.name, texts, notation, column.decimal)
    read = parse_cells(column, dict(zip(texts, values, strict=True)).get, config)
    return finite(replace(read, kind=feature.kind), config)


def notation_of(feature: Feature, config: DataConfig) -> Notation:
    return feature.notation or (declared(config) if feature.kind == "date" else PROPORTIONS)
