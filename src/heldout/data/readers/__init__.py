"""From a file to named columns of cells. `config.registries.READERS` lists the formats."""

import csv
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from heldout.config.data import DataConfig
from heldout.config.registries import READERS
from heldout.data.layout.margins import without_margins
from heldout.data.layout.orientation import has_samples_in_columns, transposed
from heldout.data.names import Lookup
from heldout.data.raw import RawTable, from_frame
from heldout.errors import HeldoutError, suggest

COMPRESSED = (".gz", ".bz2", ".zst")
_FOREIGN = (".zip", ".xz", ".json", ".jsonl", ".mat", ".pkl", ".h5", ".qza")
_SAVE_AGAIN = "Save the table as CSV in UTF-8, Excel, Parquet or ARFF, or set `data.reader`."


@dataclass(frozen=True)
class Reader:
    """A file format. `read` takes the path, the config and some names of columns to expect.

    `has_margins` says that people write more than data into its rows. `module` is an optional
    library that it needs, which heldout's `extra` of that name installs.
    """

    suffixes: tuple[str, ...]
    read: Callable[[Path, DataConfig, Collection[str]], RawTable]
    has_margins: bool = False
    module: str | None = None
    extra: str | None = None


def read_file(
    path: Path, config: DataConfig, expected: Collection[str], sheet: RawTable | None = None
) -> RawTable:
    """One row for each sample.

    The header, and which way the table runs, are recognised by the `expected` names of columns
    and by the identifiers of a sample `sheet`.
    """
    if not path.is_file():
        raise HeldoutError(
            f"There is no file {path}.",
            "Check the path, which starts at the study's folder; in a clone, run `dvc pull`.",
        )
    reader = _reader_for(path, config)
    if reader.module and not find_spec(reader.module):
        raise HeldoutError(
            f"Reading {path.name} needs the package {reader.module}.",
            f"Install it: pip install 'heldout[{reader.extra}]'",
        )
    try:
        raw = reader.read(path, config, expected)
        if has_samples_in_columns(raw, config, expected, sheet):
            raw = transposed(raw, config, sheet)
        return without_margins(raw, config) if reader.has_margins else raw
    except HeldoutError as error:
        raise HeldoutError(f"{path.name}: {error.problem}", error.remedy) from None
    except UnicodeError as error:
        remedy = f"{_SAVE_AGAIN} For text in another encoding, set `data.encoding`."
        raise HeldoutError(f"{path.name} cannot be read: {error}", remedy) from None
    except (OSError, ValueError, csv.Error) as error:
        raise HeldoutError(f"{path.name} cannot be read: {error}", _SAVE_AGAIN) from None


def named_sheet(names: list[str], wanted: str, noun: str = "sheet") -> str:
    """The part of a file that `data.sheet` gives by name or by number."""
    index = Lookup(names).get(wanted)
    if index is None and wanted.isdigit() and 1 <= int(wanted) <= len(names):
        index = int(wanted) - 1
    if index is None:
        raise HeldoutError(f"There is no {noun} {wanted!r} (`data.sheet`).", suggest(wanted, names))
    return names[index]


def _reader_for(path: Path, config: DataConfig) -> Reader:
    """`data.reader` serves the table, and any other file with the table's extension."""
    suffix = _suffix(path)
    if config.reader and suffix == _suffix(Path(config.path or path)):
        named: Any = READERS[config.reader]
        if isinstance(named, Reader):
            return named
        return Reader((), lambda path, *_: from_frame(_call(named, path)))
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
