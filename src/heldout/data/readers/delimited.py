"""CSV and its kin, compressed or not.

chardet names the encoding, CleverCSV the delimiter, and the `csv` module splits the cells.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.layout.header import HEAD_ROWS, find_header
from heldout.data.limits import MAX_COLUMNS, MAX_LINE_BYTES, refuse_oversize, refuse_oversize_text
from heldout.data.names import listing
from heldout.data.raw import RawTable, text_columns
from heldout.data.readers import Reader
from heldout.errors import HeldoutError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODING_BYTES = 2**25
_HEAD_CHARACTERS = 50_000
_SAMPLE_LINES = 20
_MOST_RAGGED = 50
# Lines are cut by cells, not by characters, so that each keeps the same number of delimiters.
_FIRST_CELLS = re.compile(r"(?:[^,;\t|]{0,300}[,;\t|]){0,40}[^,;\t|]{0,300}")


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
        rows = _rows(chain(lines, text), delimiter)
        head = list(islice(rows, len(lines)))
        header = find_header([row for _, row in head], config, expected)
        body = _Body(len(header.names), delimiter)
        columns = text_columns(body.evened(chain(head[header.start :], rows)), body.width)
    last = columns[-1]
    for cell in last.filter(pc.match_substring(last, "\n")).to_pylist():
        body.refuse_open_quote(cell)
    short = f"Line {listing(body.short)} had too few cells; the last were taken to be empty."
    notes = (*header.notes, short) if body.short else header.notes
    return RawTable(header.names, columns, notes=notes, ragged=body.ragged)


def _head(text: TextIO) -> list[str]:
    """The first lines; fewer of a very wide table."""
    lines, size = [], 0
    for line in islice(text, HEAD_ROWS):
        lines.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    return lines + list(islice(text, 5))


def _delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    filled = [_FIRST_CELLS.findall(line.strip(" \n")[:20_000])[0] for line in lines if line.strip()]
    sample = "\n".join(filled[:_SAMPLE_LINES]).replace("\0", "")
    dialect = Detector().detect(sample, delimiters=list(",;\t| ")) if sample else None
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it ends."""
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    csv.field_size_limit(max(MAX_LINE_BYTES, csv.field_size_limit()))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if len(row) > MAX_COLUMNS:
            refuse_oversize(0, len(row))
        yield reader.line_num, row


class _Body:
    """The rows below the header, and the record of those that had not a cell for each column."""

    def __init__(self, width: int, delimiter: str) -> None:
        self.width, self.delimiter = width, delimiter
        self.short: list[int] = []
        self.ragged: dict[int, HeldoutError] = {}

    def evened(self, rows: Iterable[tuple[int, list[str]]]) -> Iterator[list[str]]:
        index, width = 0, self.width
        for line, row in rows:
            if len(row) != width:
                if not "".join(row).strip(" \t\x1a"):
                    continue
                self._record(index, line, row)
                row = row[:width] + [""] * (width - len(row))
            yield row
            index += 1

    def refuse_open_quote(self, cell: str) -> None:
        """In a row's last cell, a quote left open swallows the rows below without a trace."""
        first, *others = cell.split("\n")
        if any(line.count(self.delimiter) >= max(2, self.width - 1) for line in others):
            raise HeldoutError(f"The quote before {first[:60]!r} is never closed.", "Close it.")

    def _record(self, index: int, line: int, row: list[str]) -> None:
        """Spreadsheets leave out a row's last empty cells. With spaces, any could be the gap."""
        self.refuse_open_quote(row[-1])
        least = self.width if self.delimiter == " " else max(2, self.width // 2)
        if len(row) < min(least, self.width) or any(row[self.width :]):
            self.ragged[index] = HeldoutError(
                f"Line {line} ({self.delimiter.join(row)[:40]!r}) has {len(row)} cell(s), but the "
                f"table has {self.width} column(s) separated by {self.delimiter!r}.",
                "Correct or remove that line, or set `data.delimiter` or `data.skip`.",
            )
            if len(self.ragged) > _MOST_RAGGED:
                raise self.ragged[min(self.ragged)]
        elif len(row) < self.width:
            self.short.append(line)


DELIMITED = Reader((".csv", ".tsv", ".txt"), _read, has_margins=True)
