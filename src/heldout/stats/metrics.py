"""The table of metrics. Adding one is adding a line here."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from heldout.errors import HeldoutError, suggest
from heldout.stats import decisions, probabilities, ranks, regression
from heldout.stats.arrays import Array
from heldout.stats.custom import custom_metric
from heldout.stats.metric import Metric
from heldout.stats.predictions import Target
from heldout.stats.probabilities import mean_of
from heldout.stats.statistic import ConfusionStatistic

__all__ = ["Metric", "metrics_for", "primary_metric"]

HIGHER, LOWER = True, False
POSITIVE, SIGNED = (0, math.inf), (-1, 1)


def from_counts(formula: Callable[..., Array]) -> partial[ConfusionStatistic]:
    return partial(ConfusionStatistic, formula=formula)


def complement_of(formula: Callable[..., Array]) -> partial[ConfusionStatistic]:
    return from_counts(lambda *table: 1 - formula(*table))


def _along_square(value: float, offset: float) -> float:
    return math.sqrt(max(value * (value + 2 * offset), 0))


def _along_fisher_z(value: float, offset: float) -> float:
    if abs(value) >= 1:
        return value + offset
    return math.tanh(math.atanh(value) + offset / (1 - value * value))


_labels = partial(Metric, needs="labels", stepwise=True)
_ranks = partial(Metric, needs="scores", stepwise=True)
_scores = partial(Metric, needs="scores")
_numbers = partial(Metric, needs="labels")
_probabilities = partial(Metric, needs="probabilities")
_NO_POSITIVES = "the model predicts no case"
_CONSTANT = "the predictions or the targets are constant"
_correlation = partial(_numbers, bounds=SIGNED, of_association=True, undefined=_CONSTANT)

# fmt: off
CLASSIFICATION = (
    _labels("accuracy", "Accuracy", HIGHER, bind=decisions.accuracy),
    _labels("zero_one_loss", "0-1 loss", LOWER, bind=decisions.error_rate),
    _labels("balanced_accuracy", "Balanced accuracy", HIGHER,
            bind=from_counts(decisions.balanced_accuracy), of_association=True),
    _labels("precision", "Precision", HIGHER, bind=from_counts(decisions.precision),
            undefined=_NO_POSITIVES),
    _labels("recall", "Recall", HIGHER, bind=from_counts(decisions.recall)),
    _labels("specificity", "Specificity", HIGHER, bind=from_counts(decisions.specificity)),
    _labels("false_positive_rate", "False-positive rate", LOWER,
            bind=complement_of(decisions.specificity)),
    _labels("false_discovery_rate", "False-discovery rate", LOWER,
            bind=complement_of(decisions.precision), undefined=_NO_POSITIVES),
    _labels("f1", "F1", HIGHER, bind=from_counts(decisions.f1)),
    _labels("mcc", "MCC", HIGHER, bind=from_counts(decisions.mcc), bounds=SIGNED,
            of_association=True),
    _ranks("auroc", "AUROC", HIGHER, bind=ranks.Auroc, of_association=True),
    _ranks("auprc", "AUPRC", HIGHER, bind=ranks.AveragePrecision),
    _probabilities("log_loss", "Log loss", LOWER, bind=mean_of(probabilities.log_loss),
                   bounds=POSITIVE),
    # An observed class has no entropy, so the divergence from it equals the cross-entropy.
    _probabilities("kl_divergence", "KL divergence", LOWER, bind=mean_of(probabilities.log_loss),
                   bounds=POSITIVE),
    _scores("hinge", "Hinge loss", LOWER, bind=mean_of(probabilities.hinge), bounds=POSITIVE,
            on_log_odds=True),
    _probabilities("brier", "Brier score", LOWER, bind=mean_of(probabilities.brier)),
    _probabilities("drawn_accuracy", "Accuracy of a drawn class", HIGHER,
                   bind=mean_of(probabilities.of_truth)),
    _probabilities("calibration_slope", "Calibration slope", HIGHER,
                   bind=probabilities.CalibrationSlope, bounds=(-math.inf, math.inf),
                   bootstrapped=False,  # A fit per resample would take longer than all the rest.
                   undefined="the probabilities are constant or separate the classes",
                   unfit="its ideal is 1, so neither higher nor lower is better"),
)
REGRESSION = (
    _numbers("mse", "MSE", LOWER, bind=regression.mse, bounds=POSITIVE),
    _numbers("rmse", "RMSE", LOWER, bind=regression.Rmse, bounds=POSITIVE, shift=_along_square),
    _numbers("mae", "MAE", LOWER, bind=regression.mae, bounds=POSITIVE),
    _numbers("huber", "Huber loss", LOWER, bind=regression.huber, bounds=POSITIVE),
    _numbers("r2", "R²", HIGHER, bind=regression.r2, bounds=(-math.inf, 1),
            undefined="the targets are constant"),
    _correlation("pearson", "Pearson’s r", HIGHER, bind=regression.pearson, shift=_along_fisher_z),
    _correlation("spearman", "Spearman’s ρ", HIGHER, bind=ranks.Spearman),  # noqa: RUF001
)
# fmt: on


def metrics_for(target: Target, extra_names: Sequence[str] = ()) -> tuple[Metric, ...]:
    """The task's metrics, then the user's own."""
    metrics = {metric.name: metric for metric in target.kind.metrics(target)}
    for name in extra_names:
        if name in metrics:
            continue
        if "." not in name:
            raise HeldoutError(
                f"{name!r} is not a metric for a {target.task} target.",
                f"{suggest(name, metrics)} A metric of your own is named `module.function`.",
            )
        metrics[name] = custom_metric(name, target)
    return tuple(metrics.values())


def primary_metric(name: str | None, target: Target) -> Metric:
    """The metric that models are chosen and judged by."""
    name = name or target.kind.default_metric
    metric = next(m for m in metrics_for(target, [name]) if m.name == name)
    if metric.unfit:
        raise HeldoutError(
            f"Models cannot be ranked by {name!r}: {metric.unfit}.",
            "Set `selection.metric` to another metric. This one is reported all the same.",
        )
    return metric
