"""CSV and its kin, compressed or not.

chardet names the encoding, CleverCSV the delimiter, and Arrow splits the cells.
"""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from heldout.config.data import DataConfig
from heldout.data.limits import MAX_COLUMNS, refuse_oversize, refuse_oversize_text
from heldout.data.names import listing
from heldout.data.raw import Cells, RawTable, text_columns
from heldout.data.readers import Reader
from heldout.data.readers.layout import HEAD_ROWS, TableLayout, find_layout, finish
from heldout.errors import HeldoutError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODING_BYTES = 2**25
_HEAD_CHARACTERS = 50_000
_SNIFF_LINES, _SNIFF_CHARACTERS = 20, 300


def open_text(path: Path, config: DataConfig) -> TextIO:
    import chardet

    refuse_oversize_text(path)
    with pa.input_stream(path) as stream:
        start = stream.read(_ENCODING_BYTES)
    # Left to choose among all encodings, detectors take a lone µ or ° for Chinese.
    encoding = chardet.detect(
        start,
        max_bytes=_ENCODING_BYTES,
        include_encodings=[*_UNICODE, config.encoding],
        no_match_encoding=config.encoding,
    )["encoding"]
    return io.TextIOWrapper(pa.input_stream(path), encoding=encoding or config.encoding)


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    with open_text(path, config) as text:
        lines = list(islice(text, config.skip or 0)) + _head(text)
        delimiter = config.delimiter or _delimiter(lines[config.skip :])
        head, ends = [], [0]
        for end, row in _rows(iter(lines), delimiter):
            head.append(row)
            ends.append(end)
        layout = find_layout(head, config, expected)
        skipped = ends[layout.start]
        # Arrow cannot split at runs of spaces, find a quote behind one, or fill up a short row.
        padded = delimiter == " " or any(f'{delimiter} "' in line for line in lines)
        columns = None if padded else _split_regular(path, text, skipped, delimiter, layout)
        if columns is None:
            rows = _rows(chain(lines[skipped:], text), delimiter)
            columns, layout = _split_irregular(rows, skipped, delimiter, layout)
    _refuse_open_quote(columns, delimiter)
    return finish(layout, columns)


def _head(text: TextIO) -> list[str]:
    """The first lines; fewer of a very wide table."""
    lines, size = [], 0
    for line in islice(text, HEAD_ROWS):
        lines.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    return lines + list(islice(text, 3))


def _delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    filled = [line.strip(" \n")[:_SNIFF_CHARACTERS] for line in lines if line.strip()]
    sample = "\n".join(filled[:_SNIFF_LINES]).replace("\0", "")
    dialect = Detector().detect(sample, delimiters=list(",;\t| ")) if sample else None
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it ends."""
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if len(row) > MAX_COLUMNS:
            refuse_oversize(0, len(row))
        yield reader.line_num, row


def _split_regular(
    path: Path, text: TextIO, skipped: int, delimiter: str, layout: TableLayout
) -> list[Cells] | None:
    """None unless every row has a cell for every column."""
    width, count, batches = len(layout.names), 0, []
    schema = pa.schema([(name, pa.string()) for name in layout.names])
    reading = pyarrow.csv.ReadOptions(
        use_threads=False,
        block_size=2**27 if width > 1000 else 2**24,
        skip_rows=skipped,
        column_names=layout.names,
        encoding="utf8" if text.encoding.lower().startswith("utf-8") else text.encoding,
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True)
    converting = pyarrow.csv.ConvertOptions(column_types=schema)
    try:
        with pyarrow.csv.open_csv(pa.input_stream(path), reading, parsing, converting) as reader:
            for batch in reader:
                refuse_oversize(count := count + len(batch), width)
                batches.append(batch)
    except pa.ArrowInvalid:
        return None
    return list(pa.Table.from_batches(batches, schema).columns)


def _split_irregular(
    rows: Iterator[tuple[int, list[str]]], skipped: int, delimiter: str, layout: TableLayout
) -> tuple[list[Cells], TableLayout]:
    """Spreadsheets leave out a row's last empty cells. With spaces, any cell could be the gap."""
    width, count, short = len(layout.names), 0, []
    least = width if delimiter == " " else max(2, width // 2)
    filled = ((skipped + line, row) for line, row in rows if "".join(row).strip(" \t\x1a"))
    blocks = [text_columns([], width)]
    while block := list(islice(filled, 1 + 2**21 // width)):
        for line, row in block:
            if len(row) < min(least, width) or any(row[width:]):
                raise HeldoutError(
                    f"Line {line} ({delimiter.join(row)[:40]!r}) has {len(row)} cell(s), but the "
                    f"table has {width} column(s) separated by {delimiter!r}.",
                    "Correct or remove that line, or set `data.delimiter` or `data.skip`.",
                )
            if len(row) < width:
                short.append(line)
            row[width:] = [""] * (width - len(row))
        refuse_oversize(count := count + len(block), width)
        blocks.append(text_columns([row for _, row in block], width))
    if short:
        note = f"Line {listing(short)} had too few cells; the last were taken to be empty."
        layout = replace(layout, notes=(*layout.notes, note))
    return [pa.chunked_array(chunks) for chunks in zip(*blocks, strict=True)], layout


def _refuse_open_quote(columns: list[Cells], delimiter: str) -> None:
    """In the last column, a quote left open swallows rows without making any line ragged."""
    last = columns[-1]
    for cell in last.filter(pc.match_substring_regex(last, "[\r\n]")).to_pylist():
        first, *others = cell.splitlines()
        if any(line.count(delimiter) >= max(2, len(columns) - 1) for line in others):
            raise HeldoutError(f"The quote before {first[:60]!r} is never closed.", "Close it.")


DELIMITED = Reader((".csv", ".tsv", ".txt"), _read)
