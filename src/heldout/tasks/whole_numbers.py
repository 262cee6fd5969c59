"""Whether a target of whole numbers holds the codes of classes, or counts and ratings.

Only its own histogram is consulted. A quantity's rises to one peak and tapers off, whereas codes
are used evenly or in no order.
"""

import numpy as np

from heldout.data.columns import FEW_VALUES, Column
from heldout.data.columns.category import is_zero_padded
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

_MOST_CODES, _MOST_CODES_ELSEWHERE = 50, 20


def holds_codes(column: Column, known: Array) -> bool:
    """Raises where either is likely."""
    seen = column.values[known & ~np.isnan(column.values)]
    values, counts = np.unique(seen, return_counts=True)
    if (values != np.floor(values)).any() or len(values) > len(seen) / 2:
        return False
    span = int(values[-1] - values[0] + 1)
    if len(values) <= _MOST_CODES and is_zero_padded(column) and (span < 10 or counts.min() >= 5):
        return True
    if len(values) > FEW_VALUES:
        run = span == len(values) <= _MOST_CODES and counts.min() >= 5
        if run and values[0] in (0, 1):
            return bool(counts.min() >= counts.max() / 2) or _ask_if_even(column, values, counts)
        return run and _ask_if_even(column, values, counts)
    if len(values) < 4 or span > 3 * len(values):
        return True
    histogram = np.bincount((seen - values[0]).astype(int))
    peak, end = histogram.argmax(), min(histogram[0], histogram[-1])
    if end > histogram[peak] / 3 or not _has_one_peak(histogram, 2):
        return True
    shoulder = np.sort(histogram)[-2] >= histogram[peak] / 5
    if len(values) >= 6 and shoulder and end <= histogram[peak] / 8 and _has_one_peak(histogram, 1):
        return False
    raise _question(column, values)


def _has_one_peak(histogram: Array, errors: float) -> bool:
    """Whether it falls on both sides of its top, but for rises within so many standard errors."""
    peak = histogram.argmax()
    for side in (histogram[peak:], histogram[peak::-1]):
        lowest = np.minimum.accumulate(side)
        if (side - lowest > 1 + errors * np.sqrt(side + lowest)).any():
            return False
    return True


def _ask_if_even(column: Column, values: Array, counts: Array) -> bool:
    if len(values) <= _MOST_CODES_ELSEWHERE and counts.min() >= counts.max() / 3:
        raise _question(column, values)
    return False


def _question(column: Column, values: Array) -> HeldoutError:
    return HeldoutError(
        f"The target {column.name!r} has {len(values)} whole numbers from {values[0]:.0f} to "
        f"{values[-1]:.0f}. Are they counts or ratings, or the codes of classes in no order?",
        "Set `data.task: regression` for counts or ratings, or `data.task: multiclass` for codes.",
    )
