"""Workbooks of Excel and OpenOffice."""

from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from heldout.config.data import DataConfig
from heldout.data.layout.header import HEAD_ROWS, find_header, naming_row
from heldout.data.limits import refuse_expansion, refuse_oversize
from heldout.data.names import listing
from heldout.data.raw import RawTable, spell, spell_unmistakably, text_columns
from heldout.data.readers import Reader, named_sheet
from heldout.errors import HeldoutError

Grid = list[list[Any]]


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    sheets = _sheets(path, config)
    heads = {
        name: [list(map(spell, row)) for row in rows[: (config.skip or 0) + HEAD_ROWS]]
        for name, rows in sheets.items()
    }
    likely = [name for name, head in heads.items() if naming_row(head, expected) is not None]
    if len(likely := likely or list(sheets)) > 1:
        raise HeldoutError(
            f"The table could be on any of the sheets {listing(likely)}.", "Set `data.sheet`."
        )
    header = find_header(heads[likely[0]] if likely else [], config, expected)
    width, body = len(header.names), sheets[likely[0]][header.start :]
    rows = (list(map(spell_unmistakably, row[:width])) for row in body)
    return RawTable(header.names, text_columns(rows, width), notes=header.notes)


def _sheets(path: Path, config: DataConfig) -> dict[str, Grid]:
    """The sheet that the config names, or else all that are visible and hold anything."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    merges = path.suffix.lower() != ".ods"
    try:
        if is_zipfile(path):
            with ZipFile(path) as archive:
                refuse_expansion(path, sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            if config.sheet is not None:
                names = [named_sheet(book.sheet_names, config.sheet)]
            sheets = {
                name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges), config)
                for name in names
            }
    except (CalamineError, BadZipFile) as error:
        raise ValueError(error) from None
    return {name: rows for name, rows in sheets.items() if rows}


def _grid(sheet: Any, config: DataConfig) -> Grid:
    """A cell that is merged over several rows belongs to each of them."""
    refuse_oversize(sheet.height, sheet.width)
    if not sheet.height:
        return []
    rows: Grid = sheet.to_python(skip_empty_area=config.skip is None)
    top, left = sheet.start if config.skip is None else (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if top <= first < top + len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


EXCEL = Reader((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _read, has_margins=True)
