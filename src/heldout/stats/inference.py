"""From predictions on test rows to every interval and uncorrected test."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from heldout.config.inference import InferenceConfig
from heldout.seeds import derive_rng
from heldout.stats import classical
from heldout.stats.arrays import Array
from heldout.stats.estimates import Estimates, Interval, Significance
from heldout.stats.metric import Metric, average
from heldout.stats.metrics import metrics_for, primary_metric
from heldout.stats.predictions import BASELINE, Evaluation, Target
from heldout.stats.scoring import Evaluator, Score
from heldout.stats.significance import UNTESTED, against_chance, compare


@np.errstate(all="ignore")
def estimate(
    evaluations: Sequence[Evaluation],
    chosen: str,
    target: Target,
    metric: str,
    inference: InferenceConfig,
    seed: int,
    only_primary: bool = False,
) -> Estimates:
    """Several evaluations are the outer folds of nested cross-validation.

    `only_primary` leaves out the other metrics and the classical tests.
    """
    primary, level = primary_metric(metric, target), inference.level
    metrics = (primary,) if only_primary else metrics_for(target, [metric, *inference.metrics])
    evaluator = Evaluator(evaluations, target, inference, seed)
    # An algorithm that failed in some fold has no score that could stand beside the others'.
    models = {
        name: [evaluation.predictions[name] for evaluation in evaluations]
        for name in evaluations[0].predictions
        if all(name in evaluation.predictions for evaluation in evaluations)
    }
    joint_level = 1 - (1 - level) / max(len(models.keys() - {BASELINE}), 1)
    scores: dict[str, dict[str, Interval]] = {name: {} for name in models}
    by_class: dict[str, dict[str, dict[str, Interval]]] = {name: {} for name in models}
    primaries, simultaneous = {}, {}
    for name, model in models.items():
        draws = evaluator.draws(metrics, model[0])
        for each in metrics:
            score, drawn = evaluator.score(each, model, name == BASELINE), draws.get(each.name)
            scores[name][each.name] = _overall(evaluator, each, score, level, drawn)
            for part, interval in _parts(evaluator, each, score, drawn).items():
                by_class[name].setdefault(part, {})[each.name] = interval
            if each.name == primary.name:
                primaries[name] = score
                simultaneous[name] = _overall(evaluator, each, score, joint_level, drawn)

    baseline = primaries[BASELINE]
    tests = {
        name: against_chance(evaluator, primary, model, primaries[name], baseline)
        for name, model in models.items()
        if name != BASELINE
    }
    if evaluator.nested:
        picks = [evaluation.predictions[evaluation.chosen] for evaluation in evaluations]
        score = evaluator.score(primary, picks)
        headline = _overall(evaluator, primary, score, level, None)
        headline_test = against_chance(evaluator, primary, picks, score, baseline)
    else:
        headline, headline_test = scores[chosen][primary.name], tests.get(chosen, UNTESTED)
    with_classical = evaluator.independent_rows and not only_primary
    rivals = [name for name in tests if math.isfinite(primaries[name].moments.value)]
    return Estimates(
        metric=primary.name,
        level=level,
        unit=evaluations[0].units.noun,
        unit_count=sum(
            design.count
            for design, evaluation in zip(evaluator.designs, evaluations, strict=True)
            if evaluation.repeat == evaluations[0].repeat
        ),
        headline=headline,
        headline_test=headline_test,
        scores=scores,
        by_class=by_class,
        simultaneous=simultaneous,
        against_chance=tests,
        classical_tests={
            name: _classical(evaluator, name) if with_classical else () for name in tests
        },
        comparisons=tuple(
            compare(evaluator, primary, primaries, a, b, with_classical)
            for a, b in combinations(sorted(rivals, key=lambda name: (name != chosen, name)), 2)
        ),
        higher_is_better=primary.higher_is_better,
    )


def _overall(
    evaluator: Evaluator, metric: Metric, score: Score, level: float, draws: Array | None
) -> Interval:
    mean = None if draws is None else average(draws)
    return evaluator.interval(metric, score.moments, score.reason, level, mean)


def _parts(
    evaluator: Evaluator, metric: Metric, score: Score, draws: Array | None
) -> dict[str, Interval]:
    names = evaluator.target.classes if metric.over == "classes" else evaluator.target.columns
    level = evaluator.inference.level
    return {
        names[k]: evaluator.interval(
            metric, moments, score.reason, level, None if draws is None else draws[k]
        )
        for k, moments in enumerate(score.parts)
    }


def _classical(evaluator: Evaluator, name: str) -> tuple[Significance, ...]:
    evaluation, inference = evaluator.evaluations[0], evaluator.inference
    return classical.against_chance(
        evaluation.truth,
        evaluation.predictions[name],
        evaluator.target,
        inference.alternative,
        inference.resamples,
        derive_rng(evaluator.seed, "correlation"),
    )
