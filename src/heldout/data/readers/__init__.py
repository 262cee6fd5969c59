"""From a file to named columns of cells. `config.registries.READERS` lists the formats."""

import csv
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heldout.config.data import DataConfig
from heldout.config.registries import READERS
from heldout.data.raw import RawTable, from_frame
from heldout.errors import HeldoutError

COMPRESSED = (".gz", ".bz2", ".zst")
_FOREIGN = (".zip", ".xz", ".json", ".jsonl", ".sav", ".dta", ".rds", ".rdata", ".mat", ".pkl")
_SAVE_AGAIN = "Save the table as CSV in UTF-8, Excel, Parquet or ARFF, or set `data.reader`."


@dataclass(frozen=True)
class Reader:
    """A file format. `read` takes the path, the config and some names of columns to expect."""

    suffixes: tuple[str, ...]
    read: Callable[[Path, DataConfig, Collection[str]], RawTable]


def read_file(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    """`expected` holds names of columns, by which the header and the sheet are recognised."""
    if not path.is_file():
        raise HeldoutError(
            f"There is no file {path}.",
            "Check the path, which starts at the study's folder; in a clone, run `dvc pull`.",
        )
    reader = _reader_for(path, config)
    try:
        if isinstance(reader, Reader):
            return reader.read(path, config, expected)
        return from_frame(_call(reader, path))
    except HeldoutError as error:
        raise HeldoutError(f"{path.name}: {error.problem}", error.remedy) from None
    except (OSError, ValueError, csv.Error) as error:
        remedy = f"{_SAVE_AGAIN} For text in another encoding, set `data.encoding`."
        raise HeldoutError(f"{path.name} cannot be read: {error}", remedy) from None


def _reader_for(path: Path, config: DataConfig) -> Reader | Callable[[Path], Any]:
    """`data.reader` serves the table, and any other file with the table's extension."""
    suffix = _suffix(path)
    if config.reader and suffix == _suffix(Path(config.path or path)):
        return READERS[config.reader]
    if suffix in _FOREIGN:
        raise HeldoutError(f"{path.name} is in a format that cannot be read.", _SAVE_AGAIN)
    return next((r for r in READERS.values() if suffix in r.suffixes), READERS["csv"])


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in COMPRESSED else path).suffix.lower()


def _call(function: Callable[[Path], Any], path: Path) -> Any:
    try:
        return function(path)
    except Exception as error:
        raise HeldoutError(
            f"`data.reader` failed: {type(error).__name__}: {error}",
            "It must take the file's path and return a pandas DataFrame.",
        ) from error
