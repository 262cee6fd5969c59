"""How well scores put cases above the rest: ROC and precision-recall curves."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.display.blocks import Block, Chart, ChartData, Text
from heldout.display.plots import BAND, REFERENCE, SHARE
from heldout.display.style import PALE
from heldout.report import curves
from heldout.report.curves import GRID
from heldout.report.scored import ScoredRows
from heldout.stats.arrays import Array
from heldout.stats.predictions import BASELINE, Predictions

Curve = Callable[[Array, Array, Array], Array]

MOST_RIVALS = 5
MOST_CLASS_LINES = 30


def charts(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    if predictions.scores is None:
        return []
    usable = np.flatnonzero(scored.cases.any(axis=0) & ~scored.cases.all(axis=0))
    if not len(usable):
        return [Text("The test rows hold only one class, so there is no ROC curve.")]
    scores = predictions.scores.reshape(scored.cases.shape)
    caption = "The dashed line is chance."
    if scored.facts.target.is_multiclass or scored.facts.target.is_multilabel:
        noun = "class against the rest" if scored.facts.target.is_multiclass else "label"
        thin = f", with a thin line for each {noun}" if len(usable) <= MOST_CLASS_LINES else ""
        caption = f"The mean of {len(usable):,} curves{thin}. {caption}"
    roc, recall = (partial(plot, scored, scores, usable) for plot in (_roc, _precision_recall))
    return [
        Chart("roc", "ROC curve", caption, roc),
        Chart("precision-recall", "Precision and recall", caption, recall),
    ]


def _roc(scored: ScoredRows, scores: Array, usable: Array, ax: Axes) -> ChartData:
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlabel="False-positive rate (1 − specificity)", ylabel="Sensitivity")
    return {"false_positive_rate": GRID} | _trace(curves.roc, scored, scores, usable, ax)


def _precision_recall(scored: ScoredRows, scores: Array, usable: Array, ax: Axes) -> ChartData:
    ax.axhline(scored.cases[:, usable].mean(), **REFERENCE)
    ax.set(xlabel="Recall (sensitivity)", ylabel="Precision")
    return {"recall": GRID} | _trace(curves.precision, scored, scores, usable, ax)


def _trace(
    curve: Curve, scored: ScoredRows, scores: Array, usable: Array, ax: Axes
) -> dict[str, Array]:
    facts, cases = scored.facts, scored.cases
    colour = facts.colours[facts.chosen]
    each = [curve(cases[:, k].copy(), scores[:, k].copy(), scored.weights) for k in usable]
    mean = curves.average(each)
    table = {"sensitivity" if curve is curves.roc else "precision": mean[0]}
    if scored.draws:
        trials = cases[:, usable].sum() * scored.independent_share
        if curve is curves.precision:  # A share of the flagged rows, not of the cases.
            trials = np.maximum(trials * GRID / mean[0], 1)
        low, high = curves.band(mean, facts.outcome.estimates.level, trials)
        ax.fill_between(GRID, low, high, color=colour, **BAND)
        table |= {"low": low, "high": high}

    def line(heights: Array, colour: str, label: str, width: float) -> None:
        start = 0.0 if curve is curves.roc else heights[0]
        ax.plot(np.r_[0, GRID], np.r_[start, heights], color=colour, label=label, linewidth=width)

    if facts.target.is_binary:
        for name, rival in _rivals(scored).items():
            table[f"of {name}"] = curve(cases[:, 0], rival, scored.weights[:, :1])[0]
            line(table[f"of {name}"], facts.colours[name], name, 0.7)
    elif len(usable) <= MOST_CLASS_LINES:
        names = facts.target.classes if facts.target.is_multiclass else facts.target.columns
        for k, drawn in zip(usable, each, strict=True):
            table[f"of {names[k]}"] = drawn[0]
            line(drawn[0], PALE, "", 0.5)
    line(mean[0], colour, str(facts.tag(facts.chosen)), 1.9)
    ax.set(xlim=SHARE, ylim=SHARE)
    return {name: values.round(4) for name, values in table.items()}


def _rivals(scored: ScoredRows) -> dict[str, Array]:
    names = [name for name in scored.facts.scores if name not in (BASELINE, scored.facts.chosen)]
    given = {name: scored.predictions(name) for name in names[:MOST_RIVALS]}
    return {name: said.scores for name, said in given.items() if said and said.scores is not None}
