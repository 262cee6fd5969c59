"""Columns of dates."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.column import Column, ColumnKind, parse_cells, text_counts
from heldout.data.columns.number import impute_and_scale
from heldout.data.dates import SERIALS, looks_like_date, read_dates
from heldout.data.names import words
from heldout.data.notation import Notation
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_NAMES_A_DATE = re.compile(r"(?<!up)dat(e|um)\b|\b(date|dob|dt|fecha|timestamp)").search
_NAMES_A_CODE = re.compile(r"id\b|\bid|\b(no|nr|num|number|code|zip|#)(\b|$)").search
_SERIAL_REMARK = (
    "The numbers in {} were taken as a spreadsheet's dates; `data.types` can undo that."
)


def declared(config: DataConfig) -> Notation:
    order = {True: "dmy", False: "mdy", None: None}[config.day_first]
    return Notation(order="ymd" if config.year_first else order, last_year=config.last_year)


def dates_in_numbers(column: Column, config: DataConfig, is_time: bool = False) -> Column:
    """The column as dates if all its numbers are such: 31012019, 1.2019 or a serial number.

    Measurements can look like serial numbers or like 310119. So these need a name or a role that
    says date, unless they are serial numbers of recent years.
    """
    values = column.values[~np.isnan(column.values)]
    if not len(values) or column.strays:
        return column
    low, high, named = values.min(), values.max(), bool(_NAMES_A_DATE(words(column.name)))
    whole, years = (values % 1 == 0).all(), np.round(values % 1 * 10_000)
    fractions = () if whole or not 1900 < low < high < 2100 else column.distinct[0]
    months = {text.partition(".")[2] for text in fractions}
    six_digits = whole and 1e5 <= high < 1e6 and not 190_000 < low < high < 210_000
    spelt = (
        (whole and low >= 1e6 and high < 1e8)
        or (low > 1 and high < 13 and years.min() >= 1900 and years.max() < 2100)
        or {"1", "2", "10"} <= months
    )
    recent = whole and not named and _are_recent_serials(column.name, values)
    if not (
        recent
        or (named and SERIALS[0] <= low and high <= SERIALS[1])
        or ((named or is_time) and (six_digits or spelt))
        or (spelt and len(np.unique(values)) >= 10)
    ):
        return column
    dates = _read(column, config)
    remarks = (_SERIAL_REMARK,) if recent else ()
    return column if dates.strays else replace(dates, kind="date", remarks=remarks)


def _are_recent_serials(name: str, values: Array) -> bool:
    """Scattered over 1995 to 2036, and neither round like prices nor in a run like identifiers."""
    if values.min() < 35_000 or values.max() > 50_000 or _NAMES_A_CODE(words(name)):
        return False
    distinct = np.unique(values)
    scattered = np.ptp(distinct) > 1.2 * len(distinct) and np.mean(distinct % 10 == 0) < 0.5
    return bool(len(distinct) >= 20 and scattered)


def _read(column: Column, config: DataConfig) -> Column:
    texts, ambiguity = column.distinct[0], None
    if column.kind == "number":
        # A code for no value is no date.
        present = np.bincount(column.distinct[1], ~np.isnan(column.values)) > 0
        texts = [t for t, kept in zip(texts, present, strict=True) if kept or t in column.strays]
    try:
        days, notation = read_dates(column.name, texts, declared(config))
    except HeldoutError as error:
        # Any reading will do to tell dates from other text. The error stops their use.
        ambiguity, notation = error, None
        days = np.full(len(texts), np.nan)
        for order in ("dmy", "mdy", "ymd"):
            with suppress(HeldoutError):
                days = read_dates(column.name, texts, Notation(order=order, last_year=2050))[0]
                break
        else:
            days = np.where([*map(looks_like_date, texts)], np.arange(len(texts)), np.nan)
    parsed = dict(zip(texts, days, strict=True))
    return replace(parse_cells(column, parsed.get, config), ambiguity=ambiguity, notation=notation)


def _detect(text: Column, config: DataConfig) -> Column | None:
    """Mostly dates, of which a spreadsheet may have left some as serial numbers."""
    counts = text_counts(text, config)
    dated = np.array([looks_like_date(cell) for cell in text.distinct[0]])
    if counts[dated].sum() <= 0.05 * counts.sum():
        return None
    column = _read(text, config)
    return column if np.isfinite(column.values).sum() > 0.7 * counts.sum() else None


DATE = ColumnKind(
    adjective="date", read=_read, detect=_detect, transformer=impute_and_scale, is_numeric=True
)
