"""P-values adjusted for the size of their family."""

from collections.abc import Sequence

import numpy as np

from heldout.stats.arrays import Array


def adjust(p: Array | Sequence[float], method: str) -> Array:
    """`bonferroni` and `holm` bound the chance of any false claim; `bh`, their expected share."""
    p = np.asarray(p, dtype=float)
    order, count = np.argsort(p, kind="stable"), len(p)
    ordered, rank = p[order], np.arange(1, count + 1)
    adjusted = {
        "none": ordered,
        "bonferroni": ordered * count,
        "holm": np.maximum.accumulate(ordered * rank[::-1]),
        "bh": np.fmin.accumulate((ordered * count / rank)[::-1])[::-1],
    }[method]
    return np.asarray(np.minimum(adjusted, 1)[np.argsort(order)])
