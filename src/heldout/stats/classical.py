"""Textbook tests, shown for reference. They assume independent rows, and no verdict uses them."""

import math

import numpy as np
from scipy.special import bdtr, bdtrc, ndtr, stdtr

from heldout.stats.arrays import Array
from heldout.stats.bootstrap import batches
from heldout.stats.estimates import Significance
from heldout.stats.predictions import Predictions, Target
from heldout.stats.ranks import Auroc
from heldout.stats.regression import pearson

# Beyond this many rows Student's t and the permutation test agree, and the latter is slow.
MAX_PERMUTED_ROWS = 2000


def sided(better: float, worse: float, alternative: str) -> float:
    """A p-value from its two tails."""
    p = {"greater": better, "less": worse, "two-sided": 2 * min(better, worse)}[alternative]
    return 1.0 if math.isnan(p) else min(1.0, float(p))


def binomial(right: int, rows: int, chance: float, alternative: str) -> Significance:
    p = sided(bdtrc(right - 1, rows, chance), bdtr(right, rows, chance), alternative)
    return Significance("exact binomial", right, p)


def chi_squared(right: int, rows: int, chance: float, alternative: str) -> Significance:
    variance = rows * chance * (1 - chance)
    z = (right - rows * chance) / math.sqrt(variance) if variance else 0.0
    return Significance("chi-squared", z * z, sided(ndtr(-z), ndtr(z), alternative))


def correlation_t(r: float, rows: int, alternative: str) -> Significance:
    t = r * math.sqrt((rows - 2) / max(1 - r * r, 1e-300))
    p = sided(stdtr(rows - 2, -t), stdtr(rows - 2, t), alternative)
    return Significance("correlation t", t, p)


def correlation_permutation(
    a: Array, b: Array, resamples: int, rng: np.random.Generator, alternative: str
) -> Significance:
    """The observed order counts as one of the permutations, so p is never 0."""
    a, b = ((v - v.mean()) / np.linalg.norm(v - v.mean()) for v in (a, b))
    r = float(a @ b)
    shuffled = np.concatenate(
        [rng.permuted(np.tile(a, (size, 1)), axis=1) @ b for size in batches(resamples, len(a))]
    )
    higher, lower = (shuffled >= r - 1e-12).sum(), (shuffled <= r + 1e-12).sum()
    p = sided((1 + higher) / (1 + resamples), (1 + lower) / (1 + resamples), alternative)
    return Significance("correlation permutation", r, p)


def mcnemar(only_first: int, only_second: int, alternative: str) -> Significance:
    """The exact test on the rows that just one of two models gets right."""
    p = binomial(only_first, only_first + only_second, 0.5, alternative).p
    return Significance("McNemar", only_first - only_second, p)


def delong_variance(truth: Array, changes: Array) -> float:
    """From the jackknife changes of an AUROC, or of a difference of two, class by class."""
    classes = (changes[truth == 1], changes[truth == 0])
    return sum(float(c @ c) * (len(c) - 1) / len(c) for c in classes)


def delong(truth: Array, first: Array, second: Array, alternative: str) -> Significance:
    a, b = Auroc(truth, first), Auroc(truth, second)
    variance = delong_variance(truth, a.changes() - b.changes())
    z = (a.value - b.value) / math.sqrt(variance) if variance > 0 else 0.0
    return Significance("DeLong", z, sided(ndtr(-z), ndtr(z), alternative))


def against_chance(
    truth: Array,
    predictions: Predictions,
    target: Target,
    alternative: str,
    resamples: int,
    rng: np.random.Generator,
) -> tuple[Significance, ...]:
    """Accuracy against always naming the commonest class, or correlation against none."""
    rows, predicted = len(truth), predictions.predicted
    if truth.ndim > 1 or rows < 3:
        return ()
    if not target.is_regression:
        right = int((truth == predicted).sum())
        chance = np.unique(truth, return_counts=True)[1].max() / rows
        return tuple(
            test(right, rows, float(chance), alternative) for test in (binomial, chi_squared)
        )
    r = pearson(truth, predicted).value
    if math.isnan(r):
        return ()
    tests = [correlation_t(r, rows, alternative)]
    if rows <= MAX_PERMUTED_ROWS:
        tests.append(correlation_permutation(truth, predicted, resamples, rng, alternative))
    return tuple(tests)


def between(
    truth: Array, a: Predictions, b: Predictions, target: Target, alternative: str
) -> tuple[Significance, ...]:
    """McNemar's test of accuracy and, for two classes, DeLong's of AUROC."""
    if not target.is_single_label:
        return ()
    first, second = a.predicted == truth, b.predicted == truth
    tests = [mcnemar(int((first & ~second).sum()), int((second & ~first).sum()), alternative)]
    scored = target.is_binary and 1 < truth.sum() < len(truth) - 1
    if scored and a.scores is not None and b.scores is not None:
        tests.append(delong(truth, a.scores, b.scores, alternative))
    return tuple(tests)
