"""From a model's scores to calibrated probabilities, and from those to decisions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from heldout.config import Config
from heldout.config.algorithms import DecisionConfig
from heldout.errors import HeldoutError, suggest
from heldout.learners.adjustment import SUITED_METRICS, UNADJUSTED, Adjustment
from heldout.learners.algorithm import Policy
from heldout.stats.arrays import Array
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import Predictions, Target

MAX_CUTS = 200
NEAR_CERTAIN = 1e-12


@dataclass(frozen=True)
class DecisionRule:
    """A fitted policy: a calibrator and a threshold for each column of scores, or costs."""

    exclusive: bool = False
    calibrators: tuple[Any, ...] = ()
    thresholds: Array | None = None
    costs: Array | None = None
    adjustment: Adjustment = UNADJUSTED

    def apply(self, predictions: Predictions) -> Predictions:
        predictions = self.adjustment.apply(predictions)
        if self.calibrators:
            predictions = self._calibrated(predictions)
        scores = predictions.scores
        if scores is None:
            return predictions
        if self.thresholds is not None:
            return replace(predictions, predicted=(scores >= self.thresholds).astype(int))
        if self.costs is not None:
            by_class = scores if self.exclusive else np.stack([1 - scores, scores], axis=-1)
            return replace(predictions, predicted=(by_class @ self.costs).argmin(axis=-1))
        return predictions

    def _calibrated(self, predictions: Predictions) -> Predictions:
        pairs = zip(self.calibrators, _margins(predictions).T, strict=True)
        p = np.column_stack([_probability(calibrator, margin) for calibrator, margin in pairs])
        if self.exclusive:
            p[p.sum(axis=1) == 0] = 1
            return Predictions(p.argmax(axis=1), p / p.sum(axis=1, keepdims=True), True)
        p = p.reshape(predictions.predicted.shape)
        return Predictions((p > 0.5).astype(int), p, True)


def fit_decision_rule(
    policy: Policy,
    target: Target,
    sample: Predictions,
    out_of_fold: Callable[[], tuple[Array, Predictions]],
    adjustment: Adjustment = UNADJUSTED,
) -> DecisionRule:
    """`sample` shows what kind of scores the model gives.

    `out_of_fold` gives the truth and predictions for rows that were not fitted on. It costs
    several fits, so it is called only if something has to be learned.
    """
    if sample.scores is None:
        return DecisionRule()
    costs = np.array(policy.costs) if policy.costs else None
    threshold = None if policy.threshold is None else np.array(policy.threshold)
    rule = DecisionRule(target.is_multiclass, adjustment=adjustment)
    needs_probabilities = costs is not None or threshold is not None
    calibrate = policy.calibration != "none" or (needs_probabilities and not sample.probabilistic)
    if calibrate or policy.tunes_threshold:
        truth, predictions = out_of_fold()
        cases = np.eye(len(target.classes))[truth] if rule.exclusive else truth
        columns = cases.reshape(len(truth), -1).T.astype(int)
    if calibrate:
        fit = _isotonic if policy.calibration == "isotonic" else _sigmoid
        margins = _margins(adjustment.apply(predictions)).T
        rule = replace(rule, calibrators=tuple(map(fit, margins, columns)))
    if policy.tunes_threshold:
        scores = np.asarray(rule.apply(predictions).scores).reshape(len(truth), -1).T
        pairs = zip(scores, columns, strict=True)
        threshold = np.array(
            [_best_cut(*pair, policy.metric, target.one_column()) for pair in pairs]
        )
    return replace(rule, thresholds=threshold, costs=costs)


def _margins(predictions: Predictions) -> Array:
    """Scores on an unbounded scale, a column each: probabilities become log odds."""
    scores = np.asarray(predictions.scores).reshape(len(predictions.predicted), -1)
    if not predictions.probabilistic:
        return scores
    # Votes of exactly 0 or 1 would otherwise lie so far out that they decide the sigmoid alone.
    edge = np.where((scores == 0) | (scores == 1), 1e-3, 0)
    p = np.clip(scores, np.maximum(edge, NEAR_CERTAIN), 1 - np.maximum(edge, NEAR_CERTAIN))
    return np.asarray(np.log(p / (1 - p)))


def _sigmoid(margin: Array, cases: Array) -> Any:
    """Platt's (1999) scaling, with his softened targets, which keep the slope finite."""
    count = cases.sum()
    soft = np.where(cases, (count + 1) / (count + 2), 1 / (len(cases) - count + 2))
    model = LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000)
    twice = np.tile(margin, 2)[:, None]
    return model.fit(twice, np.repeat([0, 1], len(cases)), np.concatenate([1 - soft, soft]))


def _isotonic(margin: Array, cases: Array) -> Any:
    return IsotonicRegression(out_of_bounds="clip").fit(margin, cases)


def _probability(calibrator: Any, margin: Array) -> Array:
    if hasattr(calibrator, "predict_proba"):
        return np.asarray(calibrator.predict_proba(margin[:, None])[:, 1])
    return np.asarray(calibrator.predict(margin))


def _best_cut(scores: Array, cases: Array, name: str, target: Target) -> float:
    """The best point between two scores; of several that tie, the middle one."""
    metric = primary_metric(name, target)
    levels = np.unique(scores)
    if len(levels) > MAX_CUTS:
        # Steps by the cases' own scores too, or rare cases would get only a few cuts.
        shares = np.linspace(0, 1, MAX_CUTS // 2)
        parts = [part for part in (scores, scores[cases == 1]) if len(part)]
        levels = np.unique([np.quantile(part, shares, method="nearest") for part in parts])
    cuts = np.concatenate([levels[:1], (levels[1:] + levels[:-1]) / 2, levels[-1:] + 1e-9])
    values = np.array([metric.score(cases, Predictions((scores >= c).astype(int))) for c in cuts])
    values = np.nan_to_num(values if metric.higher_is_better else -values, nan=-np.inf)
    best = cuts[values == values.max()]
    return float(best[len(best) // 2])


def resolve_policy(config: DecisionConfig, target: Target) -> Policy:
    rule, calibration = config.policy or "most_probable", config.calibration or "none"
    if (rule != "most_probable" or calibration != "none") and not target.is_classification:
        raise HeldoutError(
            f"`decision` is for classes, but the task is {target.task}.", "Remove it."
        )
    if config.policy == "threshold":
        if target.is_multiclass:
            raise HeldoutError(
                f"One threshold cannot decide among {len(target.classes)} classes.",
                "Give `decision.costs` instead.",
            )
        if primary_metric(config.metric, target.one_column()).needs != "labels":
            raise HeldoutError(
                f"No threshold changes `decision.metric` {config.metric}.",
                "Use one that scores decisions, such as balanced_accuracy, f1 or mcc.",
            )
    for truth, row in config.costs.items():
        for name in (name for name in (truth, *row) if name not in target.classes):
            raise HeldoutError(
                f"`decision.costs` names the unknown class {name!r}.", suggest(name, target.classes)
            )
    costs = tuple(
        tuple(
            config.costs.get(truth, {}).get(said, float(said != truth)) for said in target.classes
        )
        for truth in (target.classes if config.costs else ())
    )
    return Policy(rule, config.threshold, config.metric, costs, calibration, config.folds)


def preset_policy(policy: Policy, config: Config, target: Target) -> Policy:
    """For a model whose settings are heldout's own choice, with what `decision` leaves open."""
    if not target.is_classification:
        return policy
    metric = config.selection.metric or target.kind.default_metric
    suited = config.decision.policy is None and metric in SUITED_METRICS
    return replace(policy, recalibrates=config.decision.calibration is None, suits=metric * suited)
