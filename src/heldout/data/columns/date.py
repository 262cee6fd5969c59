"""Dates in the usual spellings, as days since 1970."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.columns.column import Column, ColumnKind, parse_cells, text_counts
from heldout.data.columns.number import impute_and_scale
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})\b")
looks_like_date = re.compile(
    rf"(?:{_YEAR_LAST.pattern}|[12]\d{{3}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|(?:19|20)\d\d-[01]\d"
    rf"|(?:[a-z]+, )?(?:{_DAY}[-/. ]*{_MONTH}[-/ ,]*\d{{2,4}}|{_MONTH}[- ](?:{_DAY},? )?\d{{4}}))"
    r"(?:,?[ T]+\d{1,2}:\d\d.*)?",
    re.IGNORECASE,
).fullmatch


def days(texts: Sequence[str], day_first: bool) -> Array:
    """NaN for what is no date. A time without a zone is UTC, wherever this runs."""
    import pandas as pd

    result = np.full(len(texts), np.nan)
    year_last = np.array([bool(_YEAR_LAST.match(text)) for text in texts], dtype=bool)
    for chosen, swap in ((year_last, day_first), (~year_last, False)):
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(
                np.array(texts, dtype=object)[chosen],
                format="mixed",
                dayfirst=swap,
                utc=True,
                errors="coerce",
            )
        elapsed = times.tz_localize(None).as_unit("us").to_numpy() - np.datetime64(0, "us")
        result[chosen] = elapsed / np.timedelta64(1, "D")
    return result


def is_day_first(name: str, texts: Sequence[str], declared: bool | None) -> bool:
    """What the column's own dates prove, or else what the config says."""
    found = [match for text in texts if (match := _YEAR_LAST.match(text))]
    day_first = next((m.string for m in found if int(m[1]) > 12), None)
    month_first = next((m.string for m in found if int(m[3]) > 12), None)
    if day_first and month_first:
        raise HeldoutError(
            f"Column {name!r} has both {day_first!r} and {month_first!r}: day and month swap.",
            "Write its dates in one way, best as 2024-01-31.",
        )
    if day_first or month_first:
        return bool(day_first)
    # Nobody writes month.day.year with points.
    unclear = next((m.string for m in found if m[2] != "." and int(m[1]) != int(m[3])), None)
    if declared is None and unclear:
        raise HeldoutError(
            f"In column {name!r}, {unclear!r} could have the day or the month first.",
            "Set `data.day_first` to true or false.",
        )
    return declared is not False


def _read(column: Column, config: DataConfig) -> Column:
    texts = column.distinct[0]
    try:
        day_first, ambiguity = is_day_first(column.name, texts, config.day_first), None
    except HeldoutError as error:
        day_first, ambiguity = True, error
    # Anything without a year would be completed from today's date.
    dated = [text for text in texts if looks_like_date(text) or (text.isdigit() and len(text) == 8)]
    parsed = dict(zip(dated, days(dated, day_first), strict=True))
    return replace(parse_cells(column, parsed.get, config), ambiguity=ambiguity)


def _detect(text: Column, config: DataConfig) -> Column | None:
    counts = text_counts(text, config)
    dated = np.array([bool(looks_like_date(cell)) for cell in text.distinct[0]])
    if counts[dated].sum() <= (least := 0.7 * counts.sum()):
        return None
    column = _read(text, config)
    return column if np.isfinite(column.values).sum() > least else None


DATE = ColumnKind(
    adjective="date", read=_read, detect=_detect, transformer=impute_and_scale, is_numeric=True
)
