"""Whether probabilities can be taken at their word, and what acting on them would gain."""

import numpy as np

from heldout.report import curves
from heldout.report.blocks import Block, Chart
from heldout.report.curves import THRESHOLDS
from heldout.report.plot import Axis, Band, Dots, Line, Mark, Plot, Rule, Segments
from heldout.report.scored import Scored
from heldout.report.style import GREY, INK
from heldout.stats.predictions import Predictions


def calibration(scored: Scored, predictions: Predictions) -> list[Block]:
    facts, scores = scored.facts, predictions.scores
    if scores is None or not predictions.probabilistic:
        return []
    colour, multiclass = facts.colours[facts.chosen], facts.target.task == "multiclass"

    def plot() -> Plot:
        case, probability = scored.cases, scores.reshape(scored.cases.shape)
        if multiclass:
            top = probability.argmax(axis=1)[:, None]
            case, probability = (np.take_along_axis(a, top, axis=1) for a in (case, probability))
        mean, shares, size = curves.calibration(case, probability, scored.weights)
        marks: list[Mark] = [Line([0, 1], [0, 1], GREY, dash="dashed", width=0.8)]
        table = {"probability": mean.round(3), "observed": shares[0].round(4), "count": size}
        if scored.draws:
            trials = np.maximum(size * scored.independent_share, 1)
            low, high = curves.band(shares, facts.outcome.estimates.level, trials)
            marks.append(Segments(mean, low, mean, high, colour, width=0.9))
            table |= {"low": low.round(4), "high": high.round(4)}
        areas = 3 + 6 * np.sqrt(size / size.max())
        marks += [Dots([x], [y], colour, size=s) for x, y, s in np.c_[mean, shares[0], areas]]
        x = "Probability of the likeliest class" if multiclass else "Predicted probability"
        y = "Share that were right" if multiclass else "Observed share of positives"
        return Plot(Axis(x, (0, 1)), Axis(y, (0, 1)), marks, table)

    pooled = ", all labels together" * (facts.target.task == "multilabel")
    caption = (
        f"Predictions in bins of equal width{pooled}; larger dots hold more. Honest probabilities "
        "lie on the dashed line."
    )
    return [Chart("calibration", "Calibration", caption, plot)]


def decision_curve(scored: Scored, predictions: Predictions) -> list[Block]:
    facts, scores = scored.facts, predictions.scores
    if scores is None or not predictions.probabilistic or not scored.cases.any():
        return []

    def plot() -> Plot:
        case, colour = scored.cases[:, 0], facts.colours[facts.chosen]
        benefit = curves.net_benefit(case, scores, scored.weights)
        everyone = curves.net_benefit(case, np.ones(len(case)), scored.weights[:, :1])[0]
        marks: list[Mark] = [Line(THRESHOLDS, everyone, INK, "act on all", width=0.8)]
        marks.append(Rule(y=0, label="act on none"))
        table = {"threshold": THRESHOLDS, "net_benefit": benefit[0], "act_on_all": everyone}
        top = float(case.mean())
        if scored.draws:
            table["low"], table["high"] = curves.band(benefit, facts.outcome.estimates.level)
            marks.append(Band(THRESHOLDS, table["low"], table["high"], colour))
            top = max(top, table["high"].max())
        marks.append(Line(THRESHOLDS, benefit[0], colour, facts.chosen, width=1.9))
        axes = Axis("Threshold probability", (0, 1)), Axis("Net benefit", (-0.2 * top, top))
        return Plot(*axes, marks, {name: values.round(5) for name, values in table.items()})

    caption = (
        "Acting on rows above a threshold is worthwhile where the model’s line lies above both "
        "others (Vickers and Elkin, 2006)."
    )
    return [Chart("decision-curve", "Decision curve", caption, plot)]
