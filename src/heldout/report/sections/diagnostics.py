"""The chosen model up close: all of its metrics, and the figures that suit its task."""

from collections.abc import Callable

from heldout.display.blocks import Block, Listing, Text
from heldout.display.words import beside, capital
from heldout.registry import Registry
from heldout.report.facts import Facts
from heldout.report.scored import ScoredRows
from heldout.stats import numbers
from heldout.stats.estimates import Interval
from heldout.stats.predictions import BASELINE, Predictions

# `Task.figures` names these, or a function of the same kind by its import path.
FIGURES: Registry[Callable[[ScoredRows, Predictions], list[Block]]] = Registry(
    "figure",
    {
        "confusion": "heldout.report.sections.confusion:of_classes",
        "label_confusion": "heldout.report.sections.confusion:of_labels",
        "ranking": "heldout.report.sections.ranking:charts",
        "calibration": "heldout.report.sections.risk:calibration",
        "decision_curve": "heldout.report.sections.risk:decision_curve",
        "residuals": "heldout.report.sections.residuals:charts",
    },
)
MOST_CLASSES = 100
# In order of preference; as many are shown as fit across a printed page.
BY_CLASS = ("recall", "precision", "f1", "auroc", "rmse", "mae", "r2", "pearson")
METRICS_ABREAST = 4


def blocks(facts: Facts) -> list[Block]:
    scored = ScoredRows(facts)
    predictions = scored.predictions(facts.chosen)
    if predictions is None or facts.chosen not in facts.scores:
        return [Text(f"There are no figures, since {facts.chosen} failed on some test rows.")]
    text = f"These figures show {facts.chosen} on {facts.sample}."
    if facts.nested:
        text += " They pool the outer folds of the first repeat, each predicted by its own fit."
    if facts.target.positive is not None:
        text += f" The positive class is “{facts.target.positive}”."
    if facts.target.is_classification and predictions.scores is None:
        text += " It gives only labels, so there are no curves."
    elif facts.target.is_classification and not predictions.probabilistic:
        text += " It gives scores but no probabilities, so calibration cannot be shown."
    if predictions.scores is not None:
        text += f" {scored.about_bands}"
    figures = [b for name in facts.target.kind.figures for b in FIGURES[name](scored, predictions)]
    return [Text(text), *figures, _metrics(facts), *_by_class(facts)]


def _metrics(facts: Facts) -> Listing:
    scores = facts.outcome.estimates.scores
    rows = []
    missing: dict[tuple[str, str], list[str]] = {}
    for metric, score in scores[facts.chosen].items():
        label = facts.labels.get(metric, metric)
        if score.reason:
            lacking = "value" if score.value is None else "interval"
            missing.setdefault((lacking, score.reason), []).append(facts.in_words(metric))
        if score.value is None:
            continue
        baseline = scores.get(BASELINE, {}).get(metric, Interval(None, None, None))
        chance = beside(baseline.value, numbers.decimals_for(score))
        rows.append([capital(label), numbers.interval(score), chance])
    note = " ".join(
        f"No {lacking} for {numbers.listed(names, 20, 'or')}: {reason}."
        for (lacking, reason), names in missing.items()
    )
    if facts.outcome.estimates.by_class.get(facts.chosen):
        note += " A metric that goes by class or target is their unweighted mean."
    header = ["Metric", f"Test ({facts.level} interval)", "Baseline"]
    return Listing(f"All metrics of {facts.chosen}", header, rows, note.strip())


def _by_class(facts: Facts) -> list[Block]:
    parts = facts.outcome.estimates.by_class.get(facts.chosen)
    if not parts:
        return []
    known = next(iter(parts.values()))
    preferred = [name for name in (facts.metric.name, *BY_CLASS, *known) if name in known]
    metrics = list(dict.fromkeys(preferred))[:METRICS_ABREAST]
    rows = [
        [name, *(numbers.interval(scores[metric]) for metric in metrics)]
        for name, scores in list(parts.items())[:MOST_CLASSES]
    ]
    noun = "class" if facts.target.is_single_label else "target"
    header = [capital(noun), *(capital(facts.labels.get(metric, metric)) for metric in metrics)]
    note = f"With {facts.level} intervals, each for one {noun}."
    if len(parts) > len(rows):
        note += f" These are the first {len(rows)} of {len(parts):,}."
    return [Listing(f"Scores by {noun}", header, rows, note, folded=len(rows) > 12)]
