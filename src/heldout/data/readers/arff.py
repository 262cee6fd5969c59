"""The ARFF files of Weka and OpenML, by the rules of Weka's `ArffLoader`.

No Python library follows them: liac-arff lacks dates, and SciPy strings and sparse rows.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from heldout.config.data import DataConfig
from heldout.data.limits import MAX_COLUMNS, refuse_oversize
from heldout.data.names import listing
from heldout.data.raw import Cells, RawTable, distinct_names, text_columns
from heldout.data.readers import Reader
from heldout.data.readers.delimited import open_text
from heldout.errors import HeldoutError

# Quoted text, a brace, a word, a comment, or a quote left open. Spaces and commas separate them.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|[^\s,{}%'"]+|%.*|['"]|,(?=\s*,)"""
)
_IS_PLAIN = re.compile(r"""[^\s{}%'"]+""").fullmatch
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_JAVA_DATE_PART = re.compile(r"'([^']*)'|([a-zA-Z])\2*|%")
_DATE_CODES = {"yy": "%y", "M": "%m", "MM": "%m", "MMM": "%b", "EEEE": "%A"}
_DATE_LETTERS = dict(zip("yMdDHhmsSaEZXz", "YBdjHIMSfpazzZ", strict=True))
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    """`values` are those of a nominal attribute, or a date's format."""

    name: str
    kind: str
    values: list[str]


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    weighted: list[int] = []
    with open_text(path, config) as text:
        lines = enumerate(text, 1)
        attributes = list(_attributes(lines))
        if not attributes:
            raise ValueError("it declares no attributes.")
        columns = text_columns(_rows(lines, attributes, weighted), len(attributes))
    names = distinct_names(attribute.name for attribute in attributes)
    nominal = frozenset(n for n, a in zip(names, attributes, strict=True) if a.kind == "{")
    notes = (f"The weights in line {listing(weighted)} are not used.",) if weighted else ()
    return RawTable(names, list(map(_typed, attributes, columns)), nominal, notes)


def _tokens(number: int, line: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"a quote in line {number} is never closed.")
    return tokens


def _value(token: str) -> str:
    if token[0] not in "'\"":
        return "" if token == "," else token
    return _ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 5 or code[0] in "01234567":
        return chr(int(code[1:], 16) if len(code) == 5 else int(code, 8))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _attributes(lines: Lines) -> Iterator[_Attribute]:
    count = 0
    for number, line in lines:
        keyword = line.lstrip()[:10].lower()
        if keyword.startswith("@data"):
            return
        if not keyword or keyword.startswith(("%", "@relation")):
            continue
        tokens = list(map(_value, _tokens(number, line)))
        if keyword != "@attribute" or len(tokens) < 3:
            raise ValueError(f"line {number} is not of the form `@attribute name type`.")
        _, name, kind, *values = tokens
        if (kind := kind.lower()) not in ("{", "numeric", "real", "integer", "string", "date"):
            raise ValueError(f"attribute {name!r} has the type {kind!r}, which is not supported.")
        refuse_oversize(0, count := count + 1)
        yield _Attribute(name, kind, values[:-1] if kind == "{" else values)
    raise ValueError("it has no line `@data`.")


def _rows(lines: Lines, attributes: list[_Attribute], weighted: list[int]) -> Iterator[list[str]]:
    width = len(attributes)
    zeros = [a.values[0] if a.kind == "{" and a.values else "0" for a in attributes]
    for number, line in lines:
        if _IS_PLAIN(line := line.strip()):
            row = line.split(",", MAX_COLUMNS)
        elif tokens := _tokens(number, line):
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                del tokens[-3:]
                weighted.append(number)
            sparse = tokens[0] == "{"
            row = _spread(number, tokens[1:-1], zeros) if sparse else list(map(_value, tokens))
        else:
            continue
        if len(row) < width or any(row[width:]):
            raise ValueError(f"line {number} does not have {width} values.")
        yield row[:width]


def _spread(number: int, pairs: list[str], zeros: list[str]) -> list[str]:
    """A sparse row lists positions and values. What it leaves out is 0, or the first label."""
    row = zeros.copy()
    if len(pairs) % 2 or not all(p.isdigit() and int(p) < len(row) for p in pairs[::2]):
        raise ValueError(f"line {number} is not of the form `{{position value, ...}}`.")
    for position, token in zip(pairs[::2], pairs[1::2], strict=True):
        row[int(position)] = _value(token)
    return row


def _typed(attribute: _Attribute, cells: Cells) -> Cells:
    cells = pc.if_else(pc.equal(cells, "?"), "", cells)
    if attribute.kind == "string":
        return cells
    if attribute.kind == "{":
        if unknown := set(pc.unique(cells).to_pylist()) - {"", *attribute.values}:
            raise HeldoutError(
                f"Attribute {attribute.name!r} does not declare the value {min(unknown)!r}.",
                "Correct the value, or add it to the declaration.",
            )
        return cells
    try:
        if attribute.kind == "date":
            distinct = pc.unique(cells)
            dates = _dates(distinct.to_pylist(), " ".join(attribute.values) or _ISO_DATE)
            return pa.array(dates, pa.string()).take(pc.index_in(cells, distinct))
        with suppress(pa.ArrowInvalid):  # Long codes keep all their digits.
            return pc.cast(cells, pa.int64()).to_numpy()
        return pc.cast(pc.if_else(pc.equal(cells, ""), "nan", cells), pa.float64()).to_numpy()
    except ValueError as error:
        raise HeldoutError(
            f"Attribute {attribute.name!r} is declared as {attribute.kind}: {error}",
            "Correct the value or the declaration.",
        ) from None


def _dates(cells: Iterable[str], java_format: str) -> list[str]:
    def code(part: re.Match[str]) -> str:
        if part[2] is None:
            return "%%" if part[1] is None else part[1].replace("%", "%%") or "'"
        return _DATE_CODES.get(part[0]) or f"%{_DATE_LETTERS.get(part[2], part[2])}"

    form = _JAVA_DATE_PART.sub(code, java_format)
    has_day = any(code in form for code in ("%y", "%Y", "%m", "%d", "%j"))
    moments = (datetime.strptime(cell, form) if cell else None for cell in cells)
    return [(m if has_day else m.time()).isoformat() if m else "" for m in moments]


ARFF = Reader((".arff",), _read)
