"""Which settings the splits so far show to be hopeless."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from heldout.protocol.selection import split_merits
from heldout.protocol.trials import Trial
from heldout.stats.metrics import Metric

LEVEL = 0.95


def hopeless(trials: Mapping[int, Sequence[Trial]], metric: Metric) -> set[int]:
    """Those behind the leader on every split, and on average by more than chance allows.

    The test is Kuhn's (2014): one-sided, with the error of a difference pooled over the settings.
    Pooling by the median keeps a few wild settings from protecting all the others.
    """
    scores = split_merits(trials, metric)
    merits = np.array([*scores.values()])
    if merits.ndim < 2 or min(merits.shape) < 2:
        return set()
    (settings, splits), gaps = merits.shape, merits[merits.mean(axis=1).argmax()] - merits
    spreads = gaps.std(axis=1, ddof=1)
    error = np.sort(spreads)[1:][(settings - 1) // 2] / np.sqrt(splits)
    margin = stdtrit((settings - 1) * (splits - 1), LEVEL) * error
    behind = (gaps > 0).all(axis=1) & (gaps.mean(axis=1) > margin)
    return {index for index, dropped in zip(scores, behind, strict=True) if dropped}
