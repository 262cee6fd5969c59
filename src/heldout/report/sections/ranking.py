"""How well scores put cases above the rest: ROC and precision-recall curves."""

from collections.abc import Callable
from functools import partial

import numpy as np

from heldout.report import curves
from heldout.report.blocks import Block, Chart, Text
from heldout.report.curves import GRID
from heldout.report.plot import Axis, Band, Line, Mark, Plot, Rule
from heldout.report.scored import Scored
from heldout.report.style import GREY, PALE
from heldout.stats.arrays import Array
from heldout.stats.predictions import BASELINE, Predictions

Curve = Callable[[Array, Array, Array], Array]

MOST_RIVALS = 5
MOST_CLASS_LINES = 30


def charts(scored: Scored, predictions: Predictions) -> list[Block]:
    if predictions.scores is None:
        return []
    usable = np.flatnonzero(scored.cases.any(axis=0) & ~scored.cases.all(axis=0))
    if not len(usable):
        return [Text("The test rows hold only one class, so there is no ROC curve.")]
    scores = predictions.scores.reshape(scored.cases.shape)
    caption = "The dashed line is chance."
    if scored.facts.target.task != "binary":
        noun = "class against the rest" if scored.facts.target.task == "multiclass" else "label"
        thin = f", with a thin line for each {noun}" if len(usable) <= MOST_CLASS_LINES else ""
        caption = f"The mean of {len(usable):,} curves{thin}. {caption}"
    roc, recall = (partial(plot, scored, scores, usable) for plot in (_roc, _precision_recall))
    return [
        Chart("roc", "ROC curve", caption, roc),
        Chart("precision-recall", "Precision and recall", caption, recall),
    ]


def _roc(scored: Scored, scores: Array, usable: Array) -> Plot:
    marks, lines = _trace(curves.roc, scored, scores, usable)
    axes = Axis("False-positive rate (1 − specificity)", (0, 1)), Axis("Sensitivity", (0, 1))
    chance = Line([0, 1], [0, 1], GREY, dash="dashed", width=0.8)
    return Plot(*axes, [chance, *marks], {"false_positive_rate": GRID} | lines)


def _precision_recall(scored: Scored, scores: Array, usable: Array) -> Plot:
    marks, lines = _trace(curves.precision, scored, scores, usable)
    axes = Axis("Recall (sensitivity)", (0, 1)), Axis("Precision", (0, 1))
    chance = Rule(y=float(scored.cases[:, usable].mean()))
    return Plot(*axes, [chance, *marks], {"recall": GRID} | lines)


def _trace(
    curve: Curve, scored: Scored, scores: Array, usable: Array
) -> tuple[list[Mark], dict[str, Array]]:
    facts, cases = scored.facts, scored.cases
    colour = facts.colours[facts.chosen]
    each = [curve(cases[:, k].copy(), scores[:, k].copy(), scored.weights) for k in usable]
    mean = curves.average(each)
    marks: list[Mark] = []
    table = {"sensitivity" if curve is curves.roc else "precision": mean[0]}
    if scored.draws:
        trials = cases[:, usable].sum() * scored.independent_share
        if curve is curves.precision:  # A share of the flagged rows, not of the cases.
            trials = np.maximum(trials * GRID / mean[0], 1)
        low, high = curves.band(mean, facts.outcome.estimates.level, trials)
        marks.append(Band(GRID, low, high, colour))
        table |= {"low": low, "high": high}

    def line(heights: Array, colour: str, label: str, width: float) -> Line:
        start = 0.0 if curve is curves.roc else heights[0]
        return Line(np.r_[0, GRID], np.r_[start, heights], colour, label, width=width)

    if facts.target.task == "binary":
        for name, rival in _rivals(scored).items():
            table[f"of {name}"] = curve(cases[:, 0], rival, scored.weights[:, :1])[0]
            marks.append(line(table[f"of {name}"], facts.colours[name], name, 0.7))
    elif len(usable) <= MOST_CLASS_LINES:
        names = facts.target.classes if facts.target.task == "multiclass" else facts.target.columns
        table |= {f"of {names[k]}": drawn[0] for k, drawn in zip(usable, each, strict=True)}
        marks[:0] = [line(drawn[0], PALE, "", 0.5) for drawn in each]
    marks.append(line(mean[0], colour, str(facts.tag(facts.chosen)), 1.9))
    return marks, {name: values.round(4) for name, values in table.items()}


def _rivals(scored: Scored) -> dict[str, Array]:
    names = [name for name in scored.facts.scores if name not in (BASELINE, scored.facts.chosen)]
    given = {name: scored.predictions(name) for name in names[:MOST_RIVALS]}
    return {name: said.scores for name, said in given.items() if said and said.scores is not None}
