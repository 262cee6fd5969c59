"""Columns that say which row, subject or moment it is, and not what it is like."""

import re
from dataclasses import dataclass
from math import log

import numpy as np

from heldout.data.columns import FEW_VALUES, Column
from heldout.data.names import words as words_of
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_SUFFIX = r" ?(id|identifier|number|num|nbr|no|nr|code|name|key|#)"
_PERSON = r"(subject|subj|patient|participant|respondent|donor|volunteer)"
_INDIVIDUAL = r"(individual|person|animal|mouse|rat|user|customer|client|student|speaker|child)"
_RECORD = r"(sample|specimen|record|row|case|serial|instance|observation|obs|accession)"

_IS_PERSON = re.compile(
    rf"(.* )?{_PERSON}{_SUFFIX}|{_PERSON}|mrn|usubjid|(pat|pt) ?(id|no|nr|num)"
).fullmatch
_IS_INDIVIDUAL = re.compile(rf"{_INDIVIDUAL}({_SUFFIX})?|[eprs]?id").fullmatch
_IS_ID = re.compile(rf"(.* )?(id|uuid|guid|identifier)|id .*|{_RECORD}{_SUFFIX}").fullmatch
_IS_INDEX = re.compile(
    rf"{_RECORD}|barcode|index|idx|no|nr|#|key|row ?names|unnamed \d+|(index )?level \d+"
).fullmatch
_IS_TIME = re.compile(r"time|year|yr|(.* )?(date|datetime|timestamp)").fullmatch
_NAMES_A_UNIT = re.compile(
    rf"\b({_INDIVIDUAL}|{_RECORD})|^([eprs]?id|uuid|guid|identifier)$"
).search


@dataclass(frozen=True)
class Profile:
    """What a column holds in the rows that its meaning is inferred from.

    `distinct` is counted only for what could be codes: text and whole numbers. `names_rows` says
    that nearly every row has a code of its own. `unfit` is why the column is no feature.
    """

    words: str
    present: int
    distinct: int = 0
    names_rows: bool = False
    unfit: str | None = None
    constant: bool = False


def profile(column: Column, known: Array, width: int) -> Profile:
    """Nothing here depends on the order of the rows. `width` is the number of columns."""
    words = words_of(column.name)
    values = column.values[known]
    rows, values = len(values), values[~np.isnan(values)]
    present = len(values)
    if not present:
        return Profile(words, 0, unfit="empty", constant=True)
    if (values != np.floor(values)).any():
        constant = present == rows and values.min() == values.max()
        return Profile(words, present, unfit="constant" if constant else None, constant=constant)
    values.sort()
    distinct = 1 + int(np.count_nonzero(values[1:] != values[:-1]))
    if distinct == 1 and present == rows:
        return Profile(words, present, 1, unfit="constant", constant=True)
    span, own = float(values[-1]) - float(values[0]) + 1, distinct >= max(3, 0.9 * present)
    named = distinct > 2 and bool(_IS_ID(words) or _IS_PERSON(words) or _IS_INDIVIDUAL(words))
    # A few recurring codes of something other than a subject or a record, such as a treatment.
    kinds = distinct <= min(FEW_VALUES, present / 5) and not _NAMES_A_UNIT(words)
    named &= not (kinds and not _IS_PERSON(words))
    unfit = "identifier" if named or (own and _IS_INDEX(words)) else None
    if column.kind == "category":
        if own and (present == rows or present >= 20):
            unfit = "identifier"
        elif distinct > 20 and distinct >= present / 2:
            unfit = unfit or "free text or codes, mostly seen once"
    elif column.is_coded or column.ambiguity:
        return Profile(words, present, distinct)
    elif own and column.kind == "number" and width <= 100 and _are_long_codes(values):
        unfit = "identifier"
    elif own and _too_distinct(present, distinct, span, width):
        unfit = "row counter" if present == rows else "identifier"
    names_rows = own and unfit is not None and column.kind != "date"
    return Profile(words, present, distinct, names_rows, unfit)


def _are_long_codes(values: Array) -> bool:
    """Nine digits or more, all in use and of one length, as in a phone number. `values` ascend."""
    low, high = values[0], values[-1]
    seconds_since_1970 = any(6e8 * unit < low < high < 2.2e9 * unit for unit in (1, 1000))
    alike = low >= 1e8 and np.floor(np.log10(low)) == np.floor(np.log10(high))
    return bool(alike and len(values) >= 20 and (values % 10).any() and not seconds_since_1970)


def _too_distinct(count: int, distinct: int, span: float, width: int) -> bool:
    """Whether measured whole numbers in this span would have repeated far more often."""
    if distinct == count == span:
        return count >= 4
    expected = count + span * np.expm1(-count / span)
    repeats = count - distinct
    return bool(repeats < expected / 4 and expected - 2 * repeats > 6 + log(width))


class RepeatedSubjectsError(HeldoutError):
    """A column is named like a subject, and its values repeat."""

    def __init__(self, problem: str, remedy: str, column: str = "") -> None:
        super().__init__(problem, remedy)
        self.column = column


def refuse_undeclared_subjects(column: Column, seen: Profile, key: Array) -> None:
    """Copies of a row do not count as repeats: they stay together anyway."""
    least = 1.05 if _IS_PERSON(seen.words) else 2 if _IS_INDIVIDUAL(seen.words) else None
    if least is None or seen.distinct < 3:
        return
    present = ~np.isnan(column.values)
    subjects = len(np.unique(column.values[present]))
    if len(np.unique(key[present])) >= least * subjects:
        raise RepeatedSubjectsError(
            f"Column {column.name!r} marks repeated subjects: {present.sum():,} rows come from "
            f"{subjects:,}. Split by row, a model would be tested on subjects that it has seen.",
            f"Set `data.group: {column.name!r}` (`--group` in `heldout init`) or, if the rows "
            "are independent, `data.group: false`.",
            column.name,
        )


def could_be_time(column: Column, seen: Profile) -> bool:
    named = column.kind == "number" and bool(_IS_TIME(seen.words))
    return not seen.constant and (column.kind == "date" or named)
