"""Last rows whose numbers are statistics of the rows above them, whatever they are called."""

import re
import warnings
from dataclasses import dataclass
from math import log10

import numpy as np
import pyarrow.compute as pc

from heldout.data.numbers import decimal_mark, number, plain_numbers
from heldout.data.raw import Cells, texts
from heldout.stats.arrays import Array

_COLUMNS = 12
_UNLABELLED_ROWS = 5_000
# Of a row's numbers. Fewer do under an odd label: cells get corrected after a summary is made.
_MATCHING_SHARE, _SHARE_IF_ODD = 0.75, 0.5
_RARE, _ODD = 0.05, 0.1
_ORDER = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
# Evidence is -log10 of the chance that samples would look like this.
_ENOUGH, _UNEXPLAINED = 4.0, -2.0
_DECIMALS = re.compile(r"(?:[.,](\d*))?(?:e([+-]?\d{1,2}))?\s*(%?)$", re.IGNORECASE)


@dataclass(frozen=True)
class RowLabel:
    """What a row's cells say that are not numbers.

    `chance` is that of a sample having its oddest such cell. `is_new` says that it has a word or a
    gap which other rows lack, and `is_identifier` that it is named as they are. `classes` holds its
    recurring labels by column, since a mean may be that of one class.
    """

    chance: float
    is_new: bool
    is_identifier: bool
    classes: dict[int, str]

    @property
    def is_odd(self) -> bool:
        return self.chance < _ODD


def count_summaries(
    columns: list[Cells], numeric: list[Cells], rows: Array, labels: list[RowLabel]
) -> int:
    """How many of the last `rows` summarise the others. `labels` describes the last few."""
    if not numeric or (len(rows) > _UNLABELLED_ROWS and not labels[-1].is_new):
        return 0
    chosen = [column.take(rows) for column in numeric[:: 1 + (len(numeric) - 1) // _COLUMNS]]
    ends = [texts(column[-len(labels) :]) for column in chosen]
    values = np.column_stack(list(map(_numbers, chosen)))
    values[np.isinf(values)] = np.nan
    slack = np.array([list(map(_rounding, cells)) for cells in ends]).T
    # The last of the row numbers is also their count.
    measured = (np.abs(np.diff(values, axis=0)) == 1).mean(axis=0) < 0.9
    values, slack = values[:, measured], slack[:, measured]
    members = [_members(columns, rows, label) for label in labels]

    best, most = 0, _ENOUGH
    for count in range(1, min(len(labels), len(rows) // 2) + 1):
        body, matches = _Statistics(values[:-count]), list[_Match | None]()
        for index in range(-count, 0):
            share = _SHARE_IF_ODD if labels[index].is_odd else _MATCHING_SHARE
            match, alike = body.match(values[index], slack[index], share), members[index][:-count]
            if match is None and 2 < alike.sum() < len(alike):
                match = _Statistics(values[:-count], alike).match(
                    values[index], slack[index], share
                )
            matches.append(match)
        if (evidence := _evidence(matches, labels[-count:])) > most:
            best, most = count, evidence
        if matches[-1] is None and not labels[-1].is_odd and count > 8:
            break
    return best


@dataclass(frozen=True)
class _Match:
    """The statistics that a row's numbers equal, and the evidence that this is no chance."""

    statistics: frozenset[str]
    evidence: float


def _evidence(matches: list[_Match | None], labels: list[RowLabel]) -> float:
    """That all these rows are summaries, of which each must say something new.

    A sample can be the least or the middle one in every column, so order statistics are no
    evidence by themselves. Below a summary, a labelled row may hold one that is not tried here.
    """
    found = [match.statistics for match in matches if match]
    has_range = any("min" in each for each in found) and any("max" in each for each in found)
    total, is_anchored, seen = 0.0, False, set()
    for index, (match, label) in enumerate(zip(matches, labels, strict=True)):
        if labels[-1].is_new and not label.is_new:
            return -np.inf
        if match is None or (match.statistics in seen and not label.is_odd):
            total += _UNEXPLAINED if index and label.is_new else -np.inf
            continue
        seen.add(match.statistics)
        evidence = match.evidence - log10(label.chance) * label.is_odd - 3 * label.is_identifier
        is_anchored |= match.evidence > 0 and (label.is_odd or not match.statistics <= {*_ORDER})
        if has_range and match.statistics & {"min", "max"}:
            is_anchored |= label.is_new and evidence >= 1
            evidence += 1
        total += evidence if index or evidence >= 1 else -np.inf
    return total if is_anchored else -np.inf


def _numbers(cells: Cells) -> Array:
    mark = decimal_mark(texts(cells[:100])) or "."
    plain = next(plain_numbers([cells], mark))
    if plain is not None:
        return plain
    distinct = pc.unique(cells)
    values = np.array([number(text, mark) for text in texts(distinct)], dtype=float)
    return np.asarray(values[pc.index_in(cells, distinct).to_numpy()])


def _rounding(cell: str) -> float:
    """Half a unit of the last digit that is written."""
    decimals, exponent, percent = _DECIMALS.findall(cell[-40:])[0]
    return 0.5 * 10.0 ** (int(exponent or 0) - len(decimals) - 2 * len(percent))


def _members(columns: list[Cells], rows: Array, label: RowLabel) -> Array:
    members = np.ones(len(rows), dtype=bool)
    for index, cell in label.classes.items() if label.is_new else ():
        members &= pc.equal(columns[index], cell).to_numpy(zero_copy_only=False)[rows]
    return members


class _Statistics:
    """What people work out for each column, over all rows or those of one class."""

    def __init__(self, values: Array, members: Array | slice = slice(None)) -> None:
        self.values, values = values, values[members]
        with warnings.catch_warnings(action="ignore"):
            n, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
            self.sd = sd = np.nanstd(values, axis=0, ddof=1)
            named = {"mean": mean, "sum": mean * n, "n": n, "rows": np.full(len(n), len(values))}
            named |= {"sd": sd, "sd of all": sd * np.sqrt((n - 1) / n), "variance": sd**2}
            named |= {"se": sd / np.sqrt(n), "cv": sd / mean, "cv in %": 100 * sd / mean}
        places = np.outer(list(_ORDER.values()), np.maximum(n - 1, 0))
        ordered, below = np.sort(values, axis=0), places.astype(int)
        low = np.take_along_axis(ordered, below, axis=0)
        high = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=0)
        self.names = np.array([*named, *_ORDER])
        self.table = np.vstack([*named.values(), low + (places - below) * (high - low)])

    def match(self, row: Array, slack: Array, share: float) -> _Match | None:
        # In a sparse table, a zero equals most statistics.
        told = np.isfinite(row) & ((row != 0) | (np.nansum(np.abs(row)) == 0))
        # The rows above may have been rounded since the statistic was worked out.
        slack = slack * 1.2 + 1e-9 * np.abs(row)
        equal = (np.abs(self.table - row) <= slack) & told
        counts = equal.sum(axis=1)
        if counts.max() < max(1, share * told.sum()):
            return None
        used = equal[counts.argmax()]
        alike = np.abs(self.values[:, used] - row[used]) <= slack[used]
        shares = alike.mean(axis=0)
        with np.errstate(all="ignore"):
            unseen = np.fmin(1 / (len(alike) + 1), 2 * slack / self.sd)[used]
        # Columns are correlated, so a value that other samples share is next to no evidence.
        common = shares > np.where(row[used] % 1, _RARE, 0)
        chance = np.where(common, 1.0, np.where(shares > 0, shares, unseen)).prod()
        chance = max(chance, alike.all(axis=1).mean(), 1e-30)
        return _Match(frozenset(self.names[counts == counts.max()].tolist()), -log10(chance))
