"""The typed columns of a file, a pair of files, a bundled data set, a generator or a frame."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.data.columns import Column, read_columns
from heldout.data.layout.pairing import side_by_side
from heldout.data.names import fold, listing
from heldout.data.raw import RawTable, from_frame
from heldout.data.readers import read_file
from heldout.errors import HeldoutError, suggest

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
    expected = [*data.role_columns, *data.join_columns]
    return _read(Path(data.path), Path(data.labels) if data.labels else None, data, expected)


def read_other(
    path: Path, config: DataConfig, expected: Collection[str], labels: Path | None = None
) -> SourceTable:
    """Another file than `data.path`, whose layout may well be different."""
    return replace(_read(path, labels, _any_layout(config, path), expected), config=config)


def save_cells(source: SourceTable, path: Path) -> None:
    """As one Parquet file, which reads as the same columns."""
    import pyarrow as pa
    from pyarrow.parquet import write_table

    write_table(pa.table({column.name: column.cells for column in source.columns}), path)


def typed(raw: RawTable, config: DataConfig) -> SourceTable:
    if not len(raw):
        raise HeldoutError("The table has no rows of data.", "Check the file and `data.header`.")
    used, dropped = {*map(fold, (*config.role_columns, *config.types))}, {*map(fold, config.drop)}
    nested = [name for name in raw.nested if fold(name) not in dropped]
    if needed := [name for name in nested if fold(name) in used]:
        raise HeldoutError(
            f"Column {needed[0]!r} holds lists or other nested values.",
            "Spread it over columns of single values, or add it to `data.drop`.",
        )
    notes = [f"Left out {listing(nested)}, which hold nested values (`data.drop`)."] * bool(nested)
    return SourceTable(read_columns(raw, config), config, (*raw.notes, *notes))


def _read(
    path: Path, labels: Path | None, config: DataConfig, expected: Collection[str]
) -> SourceTable:
    if labels is None:
        return typed(read_file(path, config, expected), config)
    sheet = read_file(labels, _any_layout(config, labels), expected)
    table, other = typed(read_file(path, config, expected, sheet), config), typed(sheet, config)
    files = config.model_copy(update={"path": str(path), "labels": str(labels)})
    columns, notes = side_by_side(table.columns, other.columns, files)
    return SourceTable(columns, config, (*table.notes, *other.notes, *notes))


def _any_layout(config: DataConfig, path: Path) -> DataConfig:
    """An AnnData layer is no matter of layout: another one would hold other numbers."""
    keys = ["header", "header_rows", "footer_rows", "skip", "delimiter", "transpose"]
    keys += ["sheet"] * (not path.suffix == Path(config.path or "").suffix == ".h5ad")
    return config.model_copy(update=dict.fromkeys(keys))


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
