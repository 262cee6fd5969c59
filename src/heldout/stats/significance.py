"""The tests that verdicts rest on: against chance, and between two models."""

import math
from collections.abc import Sequence

from heldout.stats import classical
from heldout.stats.association import AssociationTest
from heldout.stats.classical import sided
from heldout.stats.estimates import Comparison, Significance
from heldout.stats.metric import Metric
from heldout.stats.moments import SamplingMoments
from heldout.stats.predictions import Predictions
from heldout.stats.scoring import Evaluator, Score

UNTESTED = Significance("untested", None, 1.0)


def against_chance(
    evaluator: Evaluator,
    metric: Metric,
    model: Sequence[Predictions],
    score: Score,
    baseline: Score,
) -> Significance:
    """A model must both track the truth and outscore the baseline; p is the larger of the two.

    Neither is enough alone. Guessing at random outscores a constant on F1, and a lucky intercept
    outscores it on a drifting series; a model can track the truth and still have the larger error.
    Only the better side counts, so a two-sided p is twice that tail.
    """
    if not (math.isfinite(score.moments.value) and score.moments.df > 0):
        return UNTESTED
    level = evaluator.inference.level
    associations = (
        AssociationTest(metric, evaluation.truth, predictions, evaluator.target)
        for evaluation, predictions in zip(evaluator.evaluations, model, strict=True)
    )
    margin, sign = evaluator.difference(score, baseline), 1 if metric.higher_is_better else -1
    if evaluator.independent_rows:
        method, tests = "permutation and margin", [next(associations).permutation_test()]
    else:
        method = "Nadeau–Bengio association and margin" if evaluator.nested else "unit t and margin"
        tests = [
            _above_zero(evaluator.moments([a.jackknife() for a in associations]).as_paired(), level)
        ]
    if evaluator.independent_rows and metric.of_association and not sign * margin.value <= 0:
        # The baseline's score is chance itself, and against that the permutation test is exact.
        method = "permutation"
    elif math.isfinite(margin.value):
        tests.append(_above_zero(margin, level, sign))
    statistic, p = max(tests, key=lambda test: test[1])
    sides = 1 if evaluator.inference.alternative == "greater" else 2
    return Significance(method, _finite(statistic), min(1.0, sides * p))


def compare(
    evaluator: Evaluator,
    metric: Metric,
    scores: dict[str, Score],
    a: str,
    b: str,
    with_classical: bool,
) -> Comparison:
    """The test is the interval's inverse, so the two agree."""
    level, alternative = evaluator.inference.level, evaluator.inference.alternative
    evaluation = evaluator.evaluations[0]
    first, second = evaluation.predictions[a], evaluation.predictions[b]
    moments = evaluator.difference(scores[a], scores[b])
    draws = evaluator.paired_draws(metric, first, second)
    interval = evaluator.interval(metric, moments, metric.undefined, level, draws)
    if interval.low is None:
        return Comparison(a, b, interval, UNTESTED, None)
    statistic = moments.statistic(level)
    resampled = evaluator.resampled(moments, draws)
    tails = resampled.tails() if resampled else (moments.tail(statistic), moments.tail(-statistic))
    better, worse = tails if metric.higher_is_better else tails[::-1]
    return Comparison(
        a,
        b,
        interval,
        Significance(
            f"paired {evaluator.method}",
            None if resampled else _finite(statistic),
            sided(better, worse, alternative),
        ),
        moments.detectable(level if alternative == "two-sided" else 2 * level - 1),
        classical.between(evaluation.truth, first, second, evaluator.target, alternative)
        if with_classical
        else (),
    )


def _above_zero(moments: SamplingMoments, level: float, sign: int = 1) -> tuple[float, float]:
    statistic = sign * moments.statistic(level)
    p = moments.tail(statistic)
    return statistic, 1.0 if math.isnan(p) else p


def _finite(statistic: float) -> float | None:
    return statistic if math.isfinite(statistic) else None
