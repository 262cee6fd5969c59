"""Workbooks of Excel and OpenOffice."""

from collections.abc import Collection
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from heldout.config.data import DataConfig
from heldout.data.limits import refuse_expansion, refuse_oversize
from heldout.data.names import Lookup, listing
from heldout.data.raw import RawTable, spell, text_columns
from heldout.data.readers import Reader
from heldout.data.readers.layout import HEAD_ROWS, find_layout, finish, naming_row
from heldout.errors import HeldoutError, suggest


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        if is_zipfile(path):
            with ZipFile(path) as archive:
                refuse_expansion(path, sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            for name in _named_sheets(book.sheet_names, config.sheet):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                refuse_oversize(sheet.height, sheet.width)
                cells = sheet.to_python(skip_empty_area=config.skip is None)
                if sheet.height:
                    sheets[name] = [list(map(spell, row)) for row in cells]
    except (CalamineError, BadZipFile) as error:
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


EXCEL = Reader((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _read)
