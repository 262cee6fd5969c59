"""Numbers as people write them, parsed to the nearest float."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from heldout.data.raw import Cells
from heldout.stats.arrays import Array

MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "?", "#N/A", "<NA>", "\\N")
# Among categories these may be values; among numbers they cannot.
NO_NUMBER = frozenset(
    {"", "-", "--", "–", "—", ".", "n.a.", "missing", "nat", *map(str.casefold, MISSING)}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)

_BATCH_CELLS = 500_000
_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_IS_PLAIN = re.compile(rf"{_PLAIN}|[+-]?(?i:inf|infinity)").fullmatch
_IS_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '’])(?:\d{2,3}\1)*\d{3}(?:\.\d*)?").fullmatch
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_CURRENCY = re.compile(r"^(-?)[$€£¥] ?| ?[$€£¥]$")
_SWAP_MARKS = str.maketrans(",.", ".,")


@lru_cache(maxsize=4096)
def number(text: str, decimal: str = ".") -> float | None:
    """The number that a trimmed cell spells with this decimal mark, if any."""
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    if _IS_PLAIN(text):
        return float(text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    text = _CURRENCY.sub(r"\1", text)
    digits = text.removesuffix("%").rstrip()
    if grouped := _IS_GROUPED(digits):
        digits = digits.replace(grouped[1], "")
    if text.endswith("%"):
        digits += "e-2"
    return float(digits) if _IS_PLAIN(digits) else None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that more of these cells need in order to be numbers."""
    lead = sum(
        (number(text, ".") is not None) - (number(text, ",") is not None)
        for text in texts
        if "." in text or "," in text
    )
    return None if lead == 0 else "." if lead > 0 else ","


def plain_numbers(columns: Sequence[Cells], decimal: str | None) -> Iterator[Array | None]:
    """Each text column as floats, or None if it holds more than plain numbers and gaps.

    Nearly all cells of a large table pass here, so Arrow parses many columns in one call.
    """
    step = max(1, _BATCH_CELLS // len(columns[0])) if columns else 1
    for start in range(0, len(columns), step):
        batch = columns[start : start + step]
        cells = pa.chunked_array([c for column in batch for c in _chunks(column)]).combine_chunks()
        values, understood = _parse(cells, decimal)
        complete = map(np.all, understood.reshape(len(batch), -1))
        for column, plain in zip(values.reshape(len(batch), -1), complete, strict=True):
            yield column if plain else None


def _chunks(column: Cells) -> list[Cells]:
    return list(column.chunks) if isinstance(column, pa.ChunkedArray) else [column]


def _parse(cells: Cells, decimal: str | None) -> tuple[Array, Array]:
    cells = pc.ascii_trim_whitespace(cells)
    gaps = pc.is_in(cells, pa.array(["", *MISSING]))
    cells = pc.if_else(gaps, "nan", cells)
    if decimal == ",":
        # A point may then separate thousands, which is not plain.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
    try:
        return pc.cast(cells, pa.float64()).to_numpy(), np.ones(len(cells), dtype=bool)
    except pa.ArrowInvalid:
        plain = pc.match_substring_regex(cells, f"^(?:{_PLAIN}|nan)$")
        values = pc.cast(pc.if_else(plain, cells, "nan"), pa.float64())
        return values.to_numpy(), plain.to_numpy(zero_copy_only=False)
