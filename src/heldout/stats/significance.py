"""The tests that verdicts rest on: against chance, and between two models."""

import math
from collections.abc import Sequence

from heldout.stats import classical
from heldout.stats.association import Association
from heldout.stats.classical import sided
from heldout.stats.estimates import Comparison, Significance
from heldout.stats.metric import Metric
from heldout.stats.predictions import Predictions
from heldout.stats.scoring import Score, Scorer
from heldout.stats.spread import Spread

UNTESTED = Significance("untested", None, 1.0)


def against_chance(
    scorer: Scorer, metric: Metric, model: Sequence[Predictions], score: Score, baseline: Score
) -> Significance:
    """A model must both track the truth and outscore the baseline; p is the larger of the two.

    Neither is enough alone. Guessing at random outscores a constant on F1, and a lucky intercept
    outscores it on a drifting series; a model can track the truth and still have the larger error.
    Only the better side counts, so a two-sided p is twice that tail.
    """
    if not (math.isfinite(score.spread.value) and score.spread.df > 0):
        return UNTESTED
    level = scorer.inference.level
    associations = (
        Association(metric, evaluation.truth, predictions, scorer.target)
        for evaluation, predictions in zip(scorer.evaluations, model, strict=True)
    )
    margin, sign = scorer.difference(score, baseline), 1 if metric.higher_is_better else -1
    if scorer.independent_rows:
        method, tests = "permutation and margin", [next(associations).permutation_test()]
    else:
        method = "Nadeau–Bengio association and margin" if scorer.nested else "unit t and margin"
        tests = [_above_zero(scorer.spread([a.reading() for a in associations]).as_paired(), level)]
    if scorer.independent_rows and metric.of_association and not sign * margin.value <= 0:
        # The baseline's score is chance itself, and against that the permutation test is exact.
        method = "permutation"
    elif math.isfinite(margin.value):
        tests.append(_above_zero(margin, level, sign))
    statistic, p = max(tests, key=lambda test: test[1])
    sides = 1 if scorer.inference.alternative == "greater" else 2
    return Significance(method, _finite(statistic), min(1.0, sides * p))


def compare(
    scorer: Scorer, metric: Metric, scores: dict[str, Score], a: str, b: str, classics: bool
) -> Comparison:
    """The test is the interval's inverse, so the two agree."""
    level, alternative = scorer.inference.level, scorer.inference.alternative
    evaluation = scorer.evaluations[0]
    first, second = evaluation.predictions[a], evaluation.predictions[b]
    spread = scorer.difference(scores[a], scores[b])
    draws = scorer.paired_draws(metric, first, second)
    interval = scorer.interval(metric, spread, metric.undefined, level, draws)
    if interval.low is None:
        return Comparison(a, b, interval, UNTESTED, None)
    statistic = spread.statistic(level)
    resampled = scorer.resampled(spread, draws)
    tails = resampled.tails() if resampled else (spread.tail(statistic), spread.tail(-statistic))
    better, worse = tails if metric.higher_is_better else tails[::-1]
    return Comparison(
        a,
        b,
        interval,
        Significance(
            f"paired {scorer.method}",
            None if resampled else _finite(statistic),
            sided(better, worse, alternative),
        ),
        spread.detectable(level if alternative == "two-sided" else 2 * level - 1),
        classical.between(evaluation.truth, first, second, scorer.target, alternative)
        if classics
        else (),
    )


def _above_zero(spread: Spread, level: float, sign: int = 1) -> tuple[float, float]:
    statistic = sign * spread.statistic(level)
    p = spread.tail(statistic)
    return statistic, 1.0 if math.isnan(p) else p


def _finite(statistic: float) -> float | None:
    return statistic if math.isfinite(statistic) else None
