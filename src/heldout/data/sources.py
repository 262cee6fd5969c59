"""The typed columns of a file, a pair of files, a bundled data set, a generator or a frame."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.data.columns import Column, read_columns
from heldout.data.hashing import cell_hashes
from heldout.data.names import Lookup, fold
from heldout.data.raw import RawTable, distinct_names, from_frame
from heldout.data.readers import read_file
from heldout.errors import HeldoutError, suggest
from heldout.stats.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

DATASETS = ("breast_cancer", "diabetes", "digits", "iris", "linnerud", "wine")


@dataclass(frozen=True)
class SourceTable:
    """`config` is `data:` with what a data set or generator knows about itself filled in."""

    columns: list[Column]
    config: DataConfig
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values)


def load_source(config: Config, frame: "pd.DataFrame | None") -> SourceTable:
    data = config.data
    if frame is None and data.generator:
        from heldout.data.generators import draw

        frame, data = draw(config)
    elif frame is None and data.dataset:
        frame, data = _dataset(data.dataset, data)
    if not (data.target or data.task):
        raise HeldoutError("The config lacks `data.target`.", "Name the column to predict.")
    if frame is not None:
        return typed(from_frame(frame), data)
    if not data.path:
        raise HeldoutError(
            "The config names no table.", "Set `data.path`, `data.dataset` or `data.generator`."
        )
    expected = [
        *data.target,
        *(n for n in (*data.group_columns, data.time, data.split, *data.join_columns) if n),
    ]
    source = typed(read_file(Path(data.path), data, expected), data)
    return _joined(source, read_other(Path(data.labels), data, expected)) if data.labels else source


def read_other(path: Path, config: DataConfig, expected: Collection[str]) -> SourceTable:
    """Another file than `data.path`, whose layout may well be different."""
    layout = dict.fromkeys(("header", "skip", "sheet", "delimiter"))
    return typed(read_file(path, config.model_copy(update=layout), expected), config)


def typed(raw: RawTable, config: DataConfig) -> SourceTable:
    if not len(raw):
        raise HeldoutError("The table has no rows of data.", "Check the file and `data.header`.")
    return SourceTable(read_columns(raw, config), config, raw.notes)


def _dataset(name: str, config: DataConfig) -> tuple["pd.DataFrame", DataConfig]:
    if name not in DATASETS:
        raise HeldoutError(f"There is no data set {name!r}.", suggest(name, DATASETS))
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame = bunch.frame
    targets = [column for column in frame.columns if column not in bunch.data.columns]
    if targets == ["target"] and "target_names" in bunch:
        frame["target"] = bunch.target_names[bunch.target]
    return frame, config.model_copy(update={"target": config.target or targets})


def _joined(features: SourceTable, labels: SourceTable) -> SourceTable:
    config, others = features.config, labels.columns
    if config.join:
        left, right = (
            source.columns[Lookup(c.name for c in source.columns).find(name, "data.join")]
            for source, name in zip((features, labels), config.join_columns, strict=True)
        )
        rows = _partners(left, right)
        others = [_taken(column, rows) for column in others if column is not right]
    elif len(features) != len(labels):
        raise HeldoutError(
            f"{config.path} has {len(features):,} rows and {config.labels} has {len(labels):,}, "
            "so they cannot be paired by position.",
            "Name the column that both have as `data.join`, or check `data.header`.",
        )
    columns = list(features.columns)
    by_name = {fold(column.name): column for column in columns}
    for column in others:
        twin = None if column.name.isdigit() else by_name.get(fold(column.name))
        if twin is None:
            columns.append(column)
        elif (differ := _differences(twin, column)).any():
            raise HeldoutError(
                f"Both files have a column {column.name!r}, and they differ in row "
                f"{differ.argmax() + 1}.",
                "If it pairs the rows, name it as `data.join`; otherwise rename it in one file.",
            )
    # Without headers, the second file's columns are numbered on from the first's.
    numbered = all(column.name.isdigit() for column in columns)
    names = distinct_names(i if numbered else c.name for i, c in enumerate(columns, 1))
    columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    return SourceTable(columns, config, (*features.notes, *labels.notes))


def _differences(a: Column, b: Column) -> Array:
    return np.asarray((cell_hashes(a, "") != cell_hashes(b, "")) & ~np.isnan(b.values))


def _partners(left: Column, right: Column) -> Array:
    """For each row of features its row of labels, or -1. Many may share one."""
    index: dict[int, int] = {}
    for row, key in enumerate(cell_hashes(right, "").tolist()):
        if key and index.setdefault(key, row) != row:
            raise HeldoutError(
                f"In `data.labels`, rows {index[key] + 1} and {row + 1} both have "
                f"{right.name} = {right.text(row)!r}.",
                "Keep one row for each value of `data.join`.",
            )
    rows = np.array([index.get(key, -1) for key in cell_hashes(left, "").tolist()])
    if (rows < 0).all():
        raise HeldoutError(
            f"No value of {left.name!r} is in both files (the first are {left.text(0)!r} "
            f"and {right.text(0)!r}).",
            "Spell them alike, or check `data.join`.",
        )
    return rows


def _taken(column: Column, rows: Array) -> Column:
    import pyarrow.compute as pc

    values = np.where(rows < 0, np.nan, column.values[rows])
    if isinstance(column.cells, np.ndarray):
        cells = np.where(rows < 0, np.nan, column.cells[rows])
    else:
        cells = pc.if_else(rows < 0, "", column.cells.take(np.maximum(rows, 0)))
    if not column.is_coded:
        return replace(column, values=values, cells=cells)
    # A label that only unpaired rows had is no class.
    used, codes = np.unique(values, return_inverse=True)
    labels = tuple(column.labels[int(code)] for code in used[~np.isnan(used)])
    values = np.where(np.isnan(values), np.nan, codes)
    return replace(column, values=values, cells=cells, labels=labels)
