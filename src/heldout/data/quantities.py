"""Numbers with more in their cells: a bound, a unit, a laboratory's flag.

`model.joblib` carries this code, so it uses no config and no pyarrow.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.data.labels import yes_or_no
from heldout.data.notation import Notation
from heldout.data.numbers import is_number, number
from heldout.stats.arrays import Array

_LONGEST = 60
_CELL = re.compile(
    r"(?P<bound>[<>≤≥]=?|[~≈])? ?(?P<prefix>[^\W\d_]{1,3}[.$]? )?"
    r"(?P<digits>[-+−–]?[$€£¥]?[.,]?\d(?:[\d.,'’]*\d| \d{3}\b)*(?:[eE][-+]?\d+)?) ?(?P<rest>.*)"
).fullmatch
_FLAG = re.compile(
    r" ?(?:[(\[]?(?:(?<![\w/])(?:HH?|LL?|(?i:high|low))|[*!†‡↑↓+#?]+)[)\]]?|(?:±|\+/-) ?[\d.,]+)$"
)
# What ends in two digits is a date or a code.
_IS_UNIT = re.compile(r"(?!.*\d\d$)(?:[^\W\d_]|[%‰°/×(])[^\s:]*(?: [^\s:]+)?").fullmatch
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?i:([ap])m)?").fullmatch
_IS_BELOW_LIMIT = re.compile(r"< ?[^\W\d_]+").fullmatch


@dataclass(frozen=True)
class Quantity:
    """The parts of one cell. `flag` is whatever follows the unit and leaves the value as it is."""

    digits: str
    unit: str = ""
    bound: str = ""
    flag: str = ""
    prefixed: bool = False


def unit_key(unit: str) -> str:
    key = unicodedata.normalize("NFKC", unit).casefold().replace(" ", "").strip(".()")
    return key.removesuffix("s") if len(key) > 2 and key.isalpha() else key


def quantity(text: str) -> Quantity | None:
    if len(text) > _LONGEST:
        return Quantity(text) if is_number(text) else None
    if "%" not in text and is_number(text):
        return Quantity(text)
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if text.endswith("%") and is_number(digits := text[:-1].rstrip()):
        return Quantity(digits, "%")
    if "%" in text and is_number(text):
        return Quantity(text.replace("%", ""), "%")
    if _IS_BELOW_LIMIT(text):
        return Quantity("0", bound="<")
    if clock := _CLOCK(text):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        seconds = 3600 * hours + 60 * int(clock[2]) + float(clock[3] or 0)
        return Quantity(f"{seconds / 86_400:.17e}", "h:mm:ss" if clock[3] else "h:mm")
    if not (cell := _CELL(text)) or not is_number(cell["digits"]):
        return None
    unit = _FLAG.sub("", cell["rest"])
    if unit and (cell["prefix"] or not _IS_UNIT(unit)):
        return None
    flag, prefix = cell["rest"][len(unit) :].strip(), cell["prefix"]
    return Quantity(
        cell["digits"], unit_key(prefix or unit), cell["bound"] or "", flag, bool(prefix)
    )


def magnitudes(cells: Sequence[Quantity | None], decimal: str | None) -> tuple[Array, str | None]:
    """Each cell's number in its own unit, and a cell whose comma nothing explains, if any.

    The column's own cells show its decimal mark, or else `decimal` does. Below a limit of
    detection counts as half the limit, and above a limit as the limit.
    """
    digits = [cell.digits if cell else "" for cell in cells]
    point, comma = (np.array([number(d, mark) for d in digits], dtype=float) for mark in ".,")
    points, commas = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    either = (point < comma) | (point > comma)
    if points.sum() != commas.sum():
        decimal = "." if points.sum() > commas.sum() else ","
    values = np.where(commas | (either & (decimal == ",")), comma, point)
    unclear = next((digits[i] for i in np.flatnonzero(either) if "," in digits[i]), None)
    if points.any() and commas.any():
        # Both marks are in use, so 1,234 is whichever reading is nearer to the other cells.
        size = np.median(np.log1p(np.abs(values[points | commas])))
        with np.errstate(invalid="ignore"):
            nearer = np.abs(np.log1p(np.abs([point, comma])) - size).argmin(axis=0)
        values, unclear = np.where(either, np.where(nearer, comma, point), values), None
    below = np.array([bool(cell and cell.bound[:1] in ("<", "≤")) for cell in cells], dtype=bool)
    return np.where(below & (values > 0), values / 2, values), None if decimal else unclear


def converted(cells: Sequence[Quantity | None], values: Array, notation: Notation) -> Array:
    """NaN for a cell in a unit that the notation lacks."""
    factors = dict(notation.units)
    by_cell = np.array([factors.get(cell.unit, np.nan) if cell else np.nan for cell in cells])
    scaled = values * by_cell
    # Moving the decimal point gives exactly the number that 0.07 is, and 7 * 0.01 does not.
    for index in np.flatnonzero((by_cell == 0.01) & np.isfinite(values)):
        scaled[index] = float(f"{np.format_float_positional(values[index])}e-2")
    return np.asarray(scaled)


def new_numbers(name: str, texts: Sequence[str], notation: Notation, decimal: str | None) -> Array:
    """The cells of new rows, on the study's scale; NaN for one that cannot be put on it."""
    cells = list(map(quantity, texts))
    values, unclear = magnitudes(cells, decimal)
    if unclear:
        raise ValueError(
            f"In column {name!r}, the comma of {unclear!r} could mark decimals or thousands."
        )
    read = converted(cells, values, notation)
    if "" not in dict(notation.units):
        # The study has only per cents. A spreadsheet holds these as fractions; 45 could be either.
        bare = np.array([cell is not None and not cell.unit for cell in cells], dtype=bool)
        if (large := np.flatnonzero(bare & (np.abs(values) > 1))).size:
            raise ValueError(
                f"Column {name!r} holds {texts[large[0]]!r}, where the study has per cent signs."
            )
        read[bare] = values[bare]
    if notation.yes_no:
        read = np.where(np.isnan(read), np.array([*map(yes_or_no, texts)], dtype=float), read)
    return read
