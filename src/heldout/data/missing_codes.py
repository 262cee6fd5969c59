"""Numbers that stand for no value, such as -999: a spike beyond the end of a column's values."""

import re
from collections.abc import Sequence

import numpy as np

from heldout.data.columns import FEW_VALUES, Column
from heldout.data.raw import spell
from heldout.stats.arrays import Array

_IS_CODE = re.compile(r"-?(9*[6-9]|66+|77+|88+|9+\.9+)").fullmatch
_NINES = frozenset(
    float(f"{sign}{'9' * whole}.{'9' * decimals}")
    for sign in "+-"
    for whole in range(1, 10)
    for decimals in range(4)
)
_MOST_CODES, _TIES, _LEAST_ROWS, _NARROW = 4, 3, 10, 100


def missing_codes(columns: Sequence[Column], known: Array) -> dict[str, tuple[str, ...]]:
    """By column. A code that one column proves counts in any other that ends in it."""
    numbers = [column for column in columns if column.kind == "number"]
    narrow, found, ends = len(numbers) <= _NARROW, {}, {}
    for column in numbers:
        values = column.values[known]
        ends[column.name] = low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        # Few columns of a wide table end in a value that could be a code, and only they are sorted.
        suspect = (low < 0 and low % 1 == 0) or low in _NINES
        if narrow or suspect or (high in _NINES and np.count_nonzero(values == high) >= _TIES):
            found[column.name] = codes_in_values(values, narrow)
    proven = {code for codes in found.values() for code in codes if code <= -99 or code >= 999}
    listed = {name: {*found.get(name, ()), *proven.intersection(ends[name])} for name in ends}
    return {name: tuple(map(spell, sorted(codes))) for name, codes in listed.items() if codes}


def codes_in_values(values: Array, narrow: bool = True) -> list[float]:
    """Without `narrow`, one far value is not enough: among many columns, some have one."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    codes: list[float] = []
    for _ in range(2):
        for step in (1, -1):
            distinct, counts = distinct[::step], counts[::step]
            sizes = range(min(_MOST_CODES, len(distinct) - 2), 0, -1)
            if size := next((k for k in sizes if _stand_apart(distinct, counts, k, narrow)), 0):
                codes += distinct[:size].tolist()
            distinct, counts = distinct[size:][::step], counts[size:][::step]
    return codes


def _stand_apart(values: Array, counts: Array, size: int, narrow: bool) -> bool:
    """Whether the first `size` of the values, which run from one end inwards, are codes."""
    codes, rest, ties = values[:size], values[size:], counts[:size].sum()
    gap, span = abs(codes[-1] - rest[0]), abs(rest[0] - rest[-1])
    if gap <= 1 and rest[0] % 1 == rest[1] % 1 == 0 and codes[0] >= 0:
        return False
    texts, few = list(map(spell, codes.tolist())), len(rest) <= FEW_VALUES
    # Zero is a measurement, and so is a value that lies towards zero from the others.
    if counts[size:].sum() < _LEAST_ROWS or (codes * (codes - rest[0]) <= 0).any():
        return False
    whole, stepped = (codes % 1 == 0).all(), (rest % 1 == 0).all()
    negative = codes[0] < 0 <= rest[0] and whole and counts[:size].max() >= _TIES
    # A scale from -2 to 2 has no code, and neither has one from -1 that runs on through 0.
    if negative and (gap > 1 or not stepped) and not (few and -codes[0] in rest):
        return True
    if gap > 1 and _NINES.intersection(codes.tolist()) and all(map(_IS_CODE, texts)):
        # The thin tail of a count has gaps of its own, whereas a scale ends abruptly.
        abrupt = counts[size] >= (5 if gap > 2 else 15)
        if few and (not abrupt or np.abs(np.diff(rest)).max() > gap / 2):
            return bool(abs(codes[-1]) >= 99 and gap > 10 * span and (narrow or ties >= _TIES))
        if counts[:size].max() >= _TIES:
            return bool(gap >= span / 4)
        return bool(gap > 2 * span and (narrow or codes[0] < 0))
    return bool(size == 1 and whole and not few and ties >= _TIES and gap > 3 * span)
