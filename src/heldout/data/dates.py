"""Dates in the usual spellings, as days since 1970.

`model.joblib` carries this code, so it uses no config and no pyarrow.
"""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heldout.data.notation import Notation
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

# A spreadsheet counts days from 30 December 1899. These are the years 1927 to 2099.
SERIAL_OF_1970, SERIALS = 25_569, (10_000, 73_050)
_LATEST_YEAR = 2045

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR, _CENTURY = r"(\d{1,2})(?:st|nd|rd|th)?", r"(\d{4}|\d\d)", r"((?:19|20)\d\d)"
_TIME = r"((?:,?[ T]+\d{1,2}:\d\d.*)?)"
# The letters say what each group is; "?" is a field whose meaning the column's order decides.
_WRITTEN = [
    (fields, re.compile(rf"(?:[a-z]+, )?{pattern}{_TIME}", re.IGNORECASE).fullmatch)
    for fields, pattern in [
        ("ymd", r"([12]\d{3})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})[.日]?"),
        ("???", rf"(\d{{1,2}})(?:-|[/.] ?)(\d{{1,2}})(?:-|[/.] ?){_YEAR}\.?"),
        ("dmy", rf"{_DAY}[-/. ]*{_MONTH}[-/ ,]*{_YEAR}"),
        ("mdy", rf"{_MONTH}[- ]{_DAY}(?:,? |-){_YEAR}"),
        ("my", rf"{_MONTH}[- ](\d{{4}})"),
        ("ym", rf"{_CENTURY}[-/](0?[1-9]|1[0-2])"),
        ("my", rf"(0?[1-9]|1[0-2])[-/]{_CENTURY}"),
    ]
]
# These are numbers too. A program that took them for such has dropped their outer zeros.
_NUMERIC = [
    (fields, re.compile(pattern + "()").fullmatch)
    for fields, pattern in [
        ("ymd", rf"{_CENTURY}(0[1-9]|1[0-2])([0-3]\d)"),
        ("???", rf"(\d{{1,2}})(\d\d){_CENTURY}"),
        ("???", r"(\d\d)(\d\d)(\d\d)"),
        ("my", r"(0?[1-9]|1[0-2])\.((?:19|20)\d\d|19\d|20\d|2)"),
        ("ym", rf"{_CENTURY}\.(0?[1-9]|1[0-2])"),
    ]
]
_IS_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?").fullmatch


class DateFields(NamedTuple):
    """The fields of one cell, with a letter of `order` for each, and the time of day after them."""

    text: str
    order: str
    fields: tuple[str, ...]
    time: str


def looks_like_date(text: str) -> bool:
    return _split(text, numeric=False) is not None


def read_dates(name: str, texts: Sequence[str], given: Notation) -> tuple[Array, Notation]:
    """NaN for what is no date. A time without a zone is UTC, wherever this runs.

    What the cells prove comes first, and then what is `given`. Nothing depends on today's date.
    """
    import pandas as pd

    # 10119 is a serial number, unless it is 010119 among other dates of six digits.
    width = 6 if any(len(text) == 6 and text.isdigit() for text in texts) else 0
    cells = [_split(text.zfill(width) if text.isdigit() else text, True) for text in texts]
    dated = [cell for cell in cells if cell]
    order = _order(name, dated, given.order)
    parts = [cell and dict(zip(_own(cell, order), cell.fields, strict=True)) for cell in cells]
    last_year = given.last_year or _last_year(name, {part["y"] for part in parts if part})
    spelt = [
        _iso(part, last_year) + cell.time if cell and part else ""
        for cell, part in zip(cells, parts, strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(np.array(spelt, object), format="mixed", utc=True, errors="coerce")
    elapsed = times.tz_localize(None).as_unit("us").to_numpy() - np.datetime64(0, "us")
    days = np.array(elapsed / np.timedelta64(1, "D"))
    for index, text in enumerate(texts):
        if not cells[index] and _IS_SERIAL(text):
            serial = float(text.replace(",", "."))
            days[index] = serial - SERIAL_OF_1970 if SERIALS[0] <= serial <= SERIALS[1] else np.nan
    return days, Notation(order=order, last_year=last_year)


def _split(text: str, numeric: bool) -> DateFields | None:
    plain = " ".join(unicodedata.normalize("NFKC", text[:60]).split())
    for order, match in _WRITTEN + _NUMERIC * numeric:
        if found := match(plain):
            *fields, time = found.groups()
            if order == "my":
                fields[1] = fields[1].ljust(4, "0")
            return DateFields(text, order, tuple(fields), time)
    return None


def _own(cell: DateFields, order: str | None) -> str:
    return order or "dmy" if cell.order == "???" else cell.order


def _iso(part: dict[str, str], last_year: int | None) -> str:
    year, month = int(part["y"]), part["m"]
    if len(part["y"]) <= 2 and last_year:
        year = last_year - (last_year - year) % 100
    number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
    # pandas would swap a day and a month that do not fit.
    return f"{year:04}-{number:02}-{int(part.get('d', 1)):02}" if number <= 12 else "none"


def _order(name: str, dated: Sequence[DateFields], given: str | None) -> str | None:
    """The order of the cells that do not show their own, such as 01/02/03."""
    if not (cells := [cell for cell in dated if cell.order == "???"]):
        return given
    first, second, third = np.array([[*map(int, cell.fields)] for cell in cells]).T
    padded = all(len(cell.fields[0]) == len(cell.fields[2]) == 2 for cell in cells)
    fits = {
        "dmy": (first >= 1) & (first <= 31) & (second <= 12),
        "mdy": (first >= 1) & (first <= 12) & (second <= 31),
        "ymd": (third >= 1) & (third <= 31) & (second <= 12) & padded,
    }
    # A cell that fits no order is a stray, and proves nothing.
    sound = np.any(list(fits.values()), axis=0)
    orders = [order for order, fit in fits.items() if fit[sound].all()]
    if not orders:
        a, b = (cells[np.argmax(sound & ~fits[order])].text for order in ("mdy", "dmy"))
        raise HeldoutError(
            f"Column {name!r} has both {a!r} and {b!r}: day and month swap.",
            "Write its dates in one way, best as 2024-01-31.",
        )
    _refuse_half_converted(name, dated, (first > 12) | (second > 12))
    if given in orders:
        return given
    if "ymd" in orders and len(orders) > 1:
        if _runs_through_a_month(first) and not _runs_through_a_month(third):
            orders = orders if _is_monthly(third) else ["dmy"]
        elif _runs_through_a_month(third) and not _runs_through_a_month(first):
            orders = orders if _is_monthly(first) else ["ymd"]
    # Nobody writes month.day.year with points.
    if "dmy" in orders and ((first == second).all() or all("." in c.text[:3] for c in cells)):
        orders = [order for order in orders if order != "mdy"]
    if len(orders) == 1:
        return orders[0]
    example = cells[np.argmax(first != second)].text
    if "ymd" in orders:
        raise HeldoutError(
            f"In column {name!r}, {example!r} could have the year first or last.",
            "Set `data.year_first: true`, or else `data.day_first` to true or false.",
        )
    raise HeldoutError(
        f"In column {name!r}, {example!r} could have the day or the month first.",
        "Set `data.day_first` to true or false.",
    )


def _runs_through_a_month(field: Array) -> bool:
    return bool(field.min() <= 5 and field.max() >= 27 and len(set(field)) >= 8)


def _is_monthly(field: Array) -> bool:
    """Whether this could be the one day that stands for each month."""
    return set(field) in ({1}, {15}) or bool(field.min() >= 28)


def _refuse_half_converted(name: str, dated: Sequence[DateFields], past_twelve: Array) -> None:
    """A spreadsheet set to the other order converts the dates that it can, and swaps them."""
    days = [int(cell.fields[2]) for cell in dated if cell.order == "ymd"]
    if min(len(days), len(past_twelve)) >= 5 and max(days) <= 12 and past_twelve.all():
        raise HeldoutError(
            f"In column {name!r}, only the dates with a day up to 12 are written year first: a "
            "spreadsheet has converted these, and has probably swapped day and month.",
            "Import the original file again with this column as text.",
        )


def _last_year(name: str, written: set[str]) -> int | None:
    """The century ends in the middle of the longest run of years in which no date lies."""
    if not written:
        return None
    if full := [int(year) for year in written if len(year) > 2]:
        return (min(full) + max(full)) // 2 + 50
    years = np.unique([*map(int, written)])
    gaps = np.diff(years, append=years[0] + 100)
    latest, (second, longest) = int(years[gaps.argmax()]), np.sort(np.append(gaps, 0))[-2:]
    if longest < 10 or (longest < 50 and longest < 2 * second):
        raise HeldoutError(
            f"In column {name!r}, the years have two digits and could be in either century.",
            "Set `data.last_year` to the latest year that a date can have, such as 2025.",
        )
    return _LATEST_YEAR - (_LATEST_YEAR - latest) % 100 + int(longest) // 2
