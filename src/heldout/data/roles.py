"""The columns that the config gives a role, and what they say about each row."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns import Column, as_kind, by_label, strictly
from heldout.data.columns.date import dates_in_numbers
from heldout.data.labels import NO, YES
from heldout.data.names import Lookup, fold, listing
from heldout.data.sources import SourceTable
from heldout.data.table import HOLDOUT, TEST, TRAIN
from heldout.errors import HeldoutError, raise_all
from heldout.stats.arrays import Array

_PARTS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("holdout", "hold-out", "validation", "valid", "val", "dev"), HOLDOUT),
    **dict.fromkeys(("test", "testing"), TEST),
    "excluded": np.nan,  # as partition.csv marks a row without a target
}


@dataclass(frozen=True)
class Roles:
    """`types` and `drop` go by the table's own names, `extra` by the config's."""

    targets: list[Column]
    group: list[Column]
    time: Column | None
    split: Column | None
    types: dict[str, str]
    drop: set[str]
    extra: dict[str, Column]
    drawn_by: Sequence[Column] = ()


@contextmanager
def noting(errors: list[HeldoutError]) -> Iterator[None]:
    """Go on after a mistake, so that all of them are shown at once."""
    try:
        yield
    except HeldoutError as error:
        errors.append(error)


def find_roles(source: SourceTable, extra: Sequence[str]) -> Roles:
    config, lookup = source.config, Lookup(column.name for column in source.columns)
    errors: list[HeldoutError] = []

    def find(key: str, names: Sequence[str | bool | None]) -> list[Column]:
        found = []
        for name in names:
            with noting(errors):
                if isinstance(name, str):
                    found.append(source.columns[lookup.find(name, key)])
        return found

    targets = find("data.target", config.target)
    group = find("data.group", config.group_columns)
    time, split = (
        next(iter(find(f"data.{key}", [getattr(config, key)])), None) for key in ("time", "split")
    )
    typed, dropped = find("data.types", list(config.types)), find("data.drop", config.drop)
    extras = find("a score column or subgroup", extra)
    for key in ("missing", "replace", "units", "exact_labels"):
        named = getattr(config, key) or []
        if key != "missing" or isinstance(named, dict):
            find(f"data.{key}", [name for name in named if name != "*"])
    drawn_by = [lookup.get(name) for name in config.drawn_by]
    raise_all(errors)
    names = [column.name for column in (*targets, *group, time, split, *extras) if column]
    for target in targets:
        if names.count(target.name) > 1:
            raise HeldoutError(
                f"The target {target.name!r} has a second role in the config.",
                "Name it only once, under `data.target`.",
            )
    return Roles(
        targets,
        group,
        time,
        split,
        types={c.name: kind for c, kind in zip(typed, config.types.values(), strict=True)},
        drop={column.name for column in dropped},
        extra=dict(zip(extra, extras, strict=True)),
        drawn_by=[source.columns[index] for index in drawn_by if index is not None],
    )


def times(column: Column, config: DataConfig, rows: Array) -> Array:
    if column.is_coded:
        as_number = as_kind(column, "number", config)
        numeric = np.isfinite(as_number.values).any()
        column = as_number if numeric else as_kind(column, "date", config)
    elif column.kind == "number" and column.name not in config.types:
        column = dates_in_numbers(column, config, is_time=True)
    return _complete(strictly(column, "The time"), rows, "time").values[rows]


def parts(column: Column, config: DataConfig) -> Array:
    """Each row's part, or NaN. A yes or no answers the column's name, as in `is_test`."""
    column = as_kind(column, "category", config)
    words, name = dict(_PARTS), fold(column.name)
    if (train := "train" in name) != ("test" in name):
        yes, no = (TRAIN, TEST) if train else (TEST, TRAIN)
        words |= dict.fromkeys(YES, yes) | dict.fromkeys(NO, no)
    labels = [fold(label).removesuffix(".0") for label in column.labels]
    if unknown := [repr(label) for label in labels if label not in words]:
        raise HeldoutError(
            f"The split column {column.name!r} holds {listing(unknown)}.",
            "Use train, holdout and test; or true and false in a column named train or test.",
        )
    return by_label(column, [words[label] for label in labels])


def require(values: Array, rows: Array, name: str, key: str) -> None:
    if len(gaps := np.sort(rows[np.isnan(values[rows])]) + 1):
        raise HeldoutError(
            f"Column {name!r} (`data.{key}`) has no value in row {listing(gaps.tolist())}.",
            "Fill it in, or remove these rows.",
        )


def extra_values(column: Column, rows: Array) -> Array:
    values = by_label(column, column.labels, "") if column.is_coded else column.values
    return np.asarray(values[rows])


def _complete(column: Column, rows: Array, key: str) -> Column:
    require(column.values, rows, column.name, key)
    return column
