"""One model's scores on the test rows, or on every outer fold, and their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.config.inference import InferenceConfig
from heldout.stats import bootstrap
from heldout.stats.arrays import Array
from heldout.stats.design import SamplingDesign
from heldout.stats.estimates import Interval
from heldout.stats.jackknife import JackknifeMean, JackknifeResult, jackknife_parts
from heldout.stats.metric import Metric, average
from heldout.stats.moments import SamplingMoments
from heldout.stats.nested import across_folds
from heldout.stats.predictions import Evaluation, Predictions, Target

NON_SMOOTH_RESAMPLES = 200
TOO_FEW = "one independent unit gives no interval"


@dataclass(frozen=True)
class Score:
    """A metric of one model: a jackknife per fold, and the moments of their mean."""

    jackknives: list[JackknifeResult]
    moments: SamplingMoments
    parts: list[SamplingMoments]
    reason: str


class Evaluator:
    """A model is given as its predictions in each evaluation."""

    def __init__(
        self,
        evaluations: Sequence[Evaluation],
        target: Target,
        inference: InferenceConfig,
        seed: int,
    ) -> None:
        self.evaluations, self.target = evaluations, target
        self.inference, self.seed = inference, seed
        self.designs = [SamplingDesign(evaluation, target) for evaluation in evaluations]
        self.nested = len(evaluations) > 1
        self.method = "Nadeau–Bengio" if self.nested else inference.interval
        self.bootstraps = self.method in ("percentile", "bca")
        self.independent_rows = not self.nested and self.designs[0].independent_rows

    @np.errstate(all="ignore")
    def score(self, metric: Metric, model: Sequence[Predictions], constant: bool = False) -> Score:
        jackknives, parts = [], []
        for evaluation, design, predictions in zip(
            self.evaluations, self.designs, model, strict=True
        ):
            truth, by_class, draws = evaluation.truth, [], None
            mean = JackknifeMean(metric, len(truth))
            for part in jackknife_parts(metric, truth, predictions, constant):
                mean.add(part)
                if metric.by_class:
                    by_class.append(design.moments(part))
            if mean.count and not metric.smooth:
                draws = bootstrap.resample(
                    [metric], truth, [predictions], design.unit, NON_SMOOTH_RESAMPLES, self.seed
                )[0][0][0]
            jackknives.append(mean.result(draws))
            parts.append(by_class)
        return Score(
            jackknives,
            self.moments(jackknives),
            [across_folds(folds, self.evaluations) for folds in zip(*parts, strict=False)],
            next(filter(None, map(metric.unavailable, model)), metric.undefined),
        )

    @np.errstate(all="ignore")
    def moments(self, jackknives: Sequence[JackknifeResult]) -> SamplingMoments:
        by_fold = [d.moments(r) for d, r in zip(self.designs, jackknives, strict=True)]
        return across_folds(by_fold, self.evaluations)

    def difference(self, a: Score, b: Score) -> SamplingMoments:
        pairs = zip(a.jackknives, b.jackknives, strict=True)
        return self.moments([x - y for x, y in pairs]).as_paired()

    def draws(self, metrics: Sequence[Metric], model: Predictions) -> dict[str, Array]:
        """Bootstrap values by metric, each (classes or targets, resamples), if any are wanted."""
        draws: dict[str, Array] = {}
        if not self.bootstraps:
            return draws
        usable = [m for m in metrics if m.bootstrapped and not m.unavailable(model)]
        # Apart, so that how a metric is resampled never depends on which others are asked for.
        for counted in (True, False):
            if kind := [m for m in usable if counted == (m.needs == "labels" and m.smooth)]:
                draws |= zip((m.name for m in kind), self._resample(kind, [model])[0], strict=True)
        return draws

    def paired_draws(self, metric: Metric, a: Predictions, b: Predictions) -> Array | None:
        if not self.bootstraps:
            return None
        (first,), (second,) = self._resample([metric], [a, b])
        return average(first - second)

    def resampled(
        self, moments: SamplingMoments, draws: Array | None
    ) -> bootstrap.BootstrapDistribution | None:
        if draws is None:
            return None
        if self.method == "bca":
            return bootstrap.bca(draws, moments.value, moments.variance, moments.third)
        return bootstrap.percentile(draws)

    def interval(
        self,
        metric: Metric,
        moments: SamplingMoments,
        reason: str,
        level: float,
        draws: Array | None,
    ) -> Interval:
        value = moments.value
        if not math.isfinite(value):
            return Interval(None, None, None, reason=reason)
        if moments.df <= 0:
            return Interval(value, None, None, reason=TOO_FEW)
        if resampled := self.resampled(moments, draws):
            return Interval(value, *resampled.bounds(level), self.method)
        if moments.paired:
            down, up = moments.offsets(level)
            span = metric.bounds[1] - metric.bounds[0]
            low, high = max(value + down, -span), min(value + up, span)
        else:
            down, up = moments.offsets(level, metric.bounds)
            low = max(metric.shift(value, down), metric.bounds[0])
            high = min(metric.shift(value, up), metric.bounds[1])
        method = "score" if self.bootstraps else self.method
        return Interval(value, float(min(low, value)), float(max(high, value)), method)

    def _resample(self, metrics: Sequence[Metric], models: list[Predictions]) -> list[list[Array]]:
        truth, unit = self.evaluations[0].truth, self.designs[0].unit
        return bootstrap.resample(metrics, truth, models, unit, self.inference.resamples, self.seed)
