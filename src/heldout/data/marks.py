"""A few short hashes by which the same data is recognised after small edits.

Each view of the rows gives a bottom-k sketch (Broder 1997). A mark covers three neighbours in a
sketch, so that a row or two which independent samples share by chance make no common mark.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from heldout.data.columns import Column
from heldout.data.hashing import cell_hashes, mix, row_hashes, text_hash
from heldout.data.names import fold
from heldout.stats.arrays import Array

_RUN = 3
_VIEWS, _COLUMNS_TRIED = 12, 100
_MOSTLY_DISTINCT = 0.85


def marks(
    keyed: Sequence[Column], targets: Sequence[Column], key: Array, by_chance: bool
) -> tuple[str, ...]:
    found = [_short(mix(key).sum(keepdims=True))]
    if by_chance:
        # Independent samples of so few values hold the same rows; only their counts differ.
        return tuple(found)
    distinct = len(np.unique(key))
    found += _sketch(key, distinct, 12)
    target, names = row_hashes(targets, len(key)), {column.name for column in targets}
    others = [column for column in keyed if column.name not in names]
    others = sorted(others, key=lambda column: text_hash(fold(column.name)))[:_COLUMNS_TRIED]
    paired: list[str] = []
    for column in others:
        # Independent samples may well cover the same dates.
        if column.kind != "date" and len(paired) < 2 * _VIEWS:
            paired += _sketch(target + cell_hashes(column), distinct, 2)
    if len(paired) < 4:
        # No single column tells rows apart, so the views are the rows with one column left out.
        for column in others[: 2 * _VIEWS]:
            paired += _sketch(key - cell_hashes(column), distinct, 2)
    return tuple(sorted({*found, *paired}))


def _sketch(hashes: Array, rows: int, count: int) -> list[str]:
    lowest = np.sort(mix(hashes))
    lowest = lowest[np.append(True, lowest[1:] != lowest[:-1])]
    if len(lowest) < _MOSTLY_DISTINCT * rows:
        return []
    starts = range(0, min(count * _RUN, len(lowest) - _RUN + 1), _RUN)
    return [_short(lowest[start : start + _RUN]) for start in starts]


def _short(hashes: Array) -> str:
    return blake2b(hashes.astype("<u8").tobytes(), digest_size=6).hexdigest()
