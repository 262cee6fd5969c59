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
_MATCHING_SHARE = 0.75
_RARE = 0.05
# Evidence is -log10 of the chance that samples would look like this.
_ENOUGH, _UNEXPLAINED = 4.0, -2.0
_DECIMALS = re.compile(r"(?:[.,](\d*))?(?:e([+-]?\d{1,2}))?\s*(%?)$", re.IGNORECASE)


@dataclass(frozen=True)
class RowLabel:
    """What a row's cells say that are not numbers.

    `chance` is that of a sample having its oddest such cell. `is_new` says that it has a word
    which other rows lack, and `is_identifier` that it is named as they are. `classes` holds its
    recurring labels by column, since a mean may be that of one class.
    """

    chance: float
    is_new: bool
    is_identifier: bool
    classes: dict[int, str]


def count_summaries(
    columns: list[Cells], numeric: list[Cells], rows: Array, labels: list[RowLabel]
) -> int:
    """How many of the last `rows` summarise the others. `labels` describes the last few."""
    is_labelled = labels[-1].is_new or labels[-1].chance <= _RARE
    if not numeric or (len(rows) > _UNLABELLED_ROWS and not is_labelled):
        return 0
    chosen = [column.take(rows) for column in numeric[:: 1 + (len(numeric) - 1) // _COLUMNS]]
    ends = [texts(column[-len(labels) :]) for column in chosen]
    values = np.column_stack(list(map(_numbers, chosen)))
    slack = np.array([list(map(_rounding, cells)) for cells in ends]).T
    # The last of the row numbers is also their count.
    measured = (np.diff(values, axis=0) == 1).mean(axis=0) < 0.9
    values, slack = values[:, measured], slack[:, measured]
    members = [_members(columns, rows, label) for label in labels]

    best, most = 0, _ENOUGH
    for count in range(1, min(len(labels), len(rows) // 2) + 1):
        body = _Statistics(values[:-count])
        total, anchored = 0.0, False
        for index in range(-count, 0):
            label, row = labels[index], (values[index], slack[index])
            found = body.evidence(*row)
            if found is None and label.is_new and 1 < members[index][:-count].sum() < len(body):
                found = _Statistics(values[:-count][members[index][:-count]]).evidence(*row)
            evidence, is_moment = found or (None, False)
            total += _weighed(evidence, label, is_first=index == -count)
            anchored |= found is not None and (is_moment or (label.is_new and label.chance < 0.5))
        if anchored and total > most:
            best, most = count, total
        if not is_labelled and total == -np.inf and count > 5:
            break
    return best


def _weighed(evidence: float | None, label: RowLabel, is_first: bool) -> float:
    """Below a summary, a labelled row may hold a statistic that is not tried here."""
    oddness = -log10(label.chance) if label.is_new or evidence else 0.0
    if evidence is None:
        return _UNEXPLAINED if label.is_new and not is_first else -np.inf
    if label.is_identifier:
        return -np.inf if is_first else evidence - 3
    return evidence + oddness if evidence + oddness >= 1 or not is_first else -np.inf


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
    """What people work out for each column: first the moments, then the order statistics."""

    def __init__(self, values: Array) -> None:
        self.values = values
        with warnings.catch_warnings(action="ignore"):
            n, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
            self.sd = sd = np.nanstd(values, axis=0, ddof=1)
            spreads = [sd, sd * np.sqrt((n - 1) / n), sd**2, sd / np.sqrt(n)]
            counts = [n, np.full(len(n), len(values))]
            self.moments = np.array([mean, mean * n, *counts, *spreads, sd / mean, 100 * sd / mean])
            places = np.outer([0, 0.25, 0.5, 0.75, 1], np.maximum(n - 1, 0))
            ordered, below = np.sort(values, axis=0), places.astype(int)
            low = np.take_along_axis(ordered, below, axis=0)
            high = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=0)
            self.all = np.vstack([self.moments, low + (places - below) * (high - low)])

    def __len__(self) -> int:
        return len(self.values)

    def evidence(self, row: Array, slack: Array) -> tuple[float, bool] | None:
        """For the statistic that the row holds, if any, and whether that is a moment."""
        with warnings.catch_warnings(action="ignore"):
            # The rows above may have been rounded since the statistic was worked out.
            slack = slack * 1.2 + 1e-9 * np.abs(row)
            equal = np.abs(self.all - row) <= slack
            best = int(equal.sum(axis=1).argmax())
            if equal[best].sum() < max(1, _MATCHING_SHARE * np.isfinite(row).sum()):
                return None
            alike = (np.abs(self.values - row) <= slack)[:, equal[best]]
            unseen = np.fmin(1 / (len(self) + 1), 2 * slack / self.sd)[equal[best]]
        shares = alike.mean(axis=0)
        # Columns are correlated, so a value that many samples have is no evidence at all.
        chance = np.where(shares > _RARE, 1.0, np.where(shares > 0, shares, unseen)).prod()
        chance = max(chance, alike.all(axis=1).mean(), 1e-30)
        return -log10(chance), best < len(self.moments)
