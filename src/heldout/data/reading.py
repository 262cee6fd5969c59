"""From a file in any of the formats to named columns of cells."""

import csv
from collections.abc import Callable, Collection
from pathlib import Path

from heldout.config.data import DataConfig
from heldout.data.delimited import open_text, read_delimited
from heldout.data.layout import HEAD_ROWS, find_layout, finish, naming_row
from heldout.data.limits import refuse_oversize
from heldout.data.names import Lookup, listing
from heldout.data.raw import Raw, distinct_names, from_frame, spell, text_columns
from heldout.errors import HeldoutError, suggest

_COMPRESSED = (".gz", ".bz2", ".zst")
_FOREIGN = (".zip", ".xz", ".json", ".jsonl", ".sav", ".dta", ".rds", ".rdata", ".mat", ".pkl")
_SAVE_AGAIN = "Save the table as CSV in UTF-8, Excel, Parquet or ARFF."


def read_file(path: Path, config: DataConfig, expected: Collection[str]) -> Raw:
    """`expected` holds names of columns, by which the header and the sheet are recognised."""
    if not path.is_file():
        raise HeldoutError(
            f"There is no file {path}.",
            "Check the path, which starts at the study's folder; in a clone, run `dvc pull`.",
        )
    suffix = (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower()
    if suffix in _FOREIGN:
        raise HeldoutError(f"{path.name} is in a format that cannot be read.", _SAVE_AGAIN)
    try:
        return _READERS.get(suffix, read_delimited)(path, config, expected)
    except HeldoutError as error:
        raise HeldoutError(f"{path.name}: {error.problem}", error.remedy) from None
    except (OSError, ValueError, csv.Error) as error:
        remedy = f"{_SAVE_AGAIN} For text in another encoding, set `data.encoding`."
        raise HeldoutError(f"{path.name} cannot be read: {error}", remedy) from None


def _read_workbook(path: Path, config: DataConfig, expected: Collection[str]) -> Raw:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in _named_sheets(book.sheet_names, config.sheet):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                refuse_oversize(sheet.height, sheet.width)
                cells = sheet.to_python(skip_empty_area=config.skip is None)
                if sheet.height:
                    sheets[name] = [list(map(spell, row)) for row in cells]
    except CalamineError as error:
        raise ValueError(error) from None
    likely = [n for n, rows in sheets.items() if naming_row(rows[:HEAD_ROWS], expected) is not None]
    if len(likely := likely or list(sheets)) > 1:
        raise HeldoutError(
            f"The table could be on any of the sheets {listing(likely)}.", "Set `data.sheet`."
        )
    rows = sheets[likely[0]] if likely else []
    layout = find_layout(rows[: (config.skip or 0) + HEAD_ROWS], config, expected)
    width = len(layout.names)
    return finish(layout, text_columns([row[:width] for row in rows[layout.start :]], width))


def _named_sheets(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    index = Lookup(names).get(wanted)
    if index is None and wanted.isdigit() and 1 <= int(wanted) <= len(names):
        index = int(wanted) - 1
    if index is None:
        raise HeldoutError(f"There is no sheet {wanted!r} (`data.sheet`).", suggest(wanted, names))
    return [names[index]]


def _read_parquet(path: Path, config: DataConfig, expected: Collection[str]) -> Raw:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        refuse_oversize(file.metadata.num_rows, file.metadata.num_columns)
        return from_frame(file.read().to_pandas(integer_object_nulls=True))


def _read_arff(path: Path, config: DataConfig, expected: Collection[str]) -> Raw:
    import arff

    try:
        with open_text(path, config) as text:
            content = arff.load(text, return_type=arff.DENSE_GEN)
            names = distinct_names(name for name, _ in content["attributes"])
            rows: list[list[str]] = []
            for row in content["data"]:
                rows.append(list(map(spell, row)))
                refuse_oversize(len(rows), len(names))
    except arff.ArffException as error:
        raise ValueError(error) from None
    kinds = zip(names, content["attributes"], strict=True)
    nominal = frozenset(name for name, (_, kind) in kinds if isinstance(kind, list))
    return Raw(names, text_columns(rows, len(names)), nominal)


_READERS: dict[str, Callable[[Path, DataConfig, Collection[str]], Raw]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    ".arff": _read_arff,
}
