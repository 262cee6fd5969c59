"""The error of a mean over the outer folds of nested cross-validation."""

import math
from collections.abc import Sequence

import numpy as np

from heldout.stats.arrays import Array
from heldout.stats.moments import SamplingMoments
from heldout.stats.predictions import Evaluation


def corrected_variance(scores: Array, test_to_train: float) -> float:
    """The variance of the mean of fold scores whose training rows overlap.

    Nadeau and Bengio (2003) take the correlation between folds to be the test rows' share.
    """
    return float((1 / len(scores) + test_to_train) * np.var(scores, ddof=1))


def across_folds(
    by_fold: Sequence[SamplingMoments], evaluations: Sequence[Evaluation]
) -> SamplingMoments:
    """The folds' mean, with the Nadeau–Bengio variance.

    A few folds can agree by luck, so that variance is never taken below the sampling variance of
    testing every row once. Repeats add no rows, and so never shrink it.
    """
    if len(by_fold) == 1:
        return by_fold[0]
    kept = [(s, e) for s, e in zip(by_fold, evaluations, strict=True) if math.isfinite(s.value)]
    if len(kept) < 2:
        return SamplingMoments(math.nan, 0, 0, 0, 0, 0)
    folds = len(kept) / len({e.repeat for _, e in kept})
    values, variance, third, down, up, bias = np.array(
        [(s.value, s.variance, s.third, s.down, s.up, s.bias) for s, _ in kept]
    ).T
    ratio = sum(len(e.truth) for _, e in kept) / sum(e.fitted_rows for _, e in kept)
    return SamplingMoments(
        float(values.mean()),
        max(corrected_variance(values, ratio), float(variance.mean()) / folds),
        float(third.mean()) / folds**2,
        float(down.mean()) / folds,
        float(up.mean()) / folds,
        len(kept) - 1,
        float(bias.mean()),
    )
