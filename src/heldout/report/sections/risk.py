"""Whether probabilities are calibrated, and what acting on them would gain."""

import numpy as np
from matplotlib.axes import Axes

from heldout.display.blocks import Block, Chart, ChartData
from heldout.display.plots import BAND, REFERENCE, SHARE
from heldout.display.style import INK
from heldout.report import curves
from heldout.report.curves import THRESHOLDS
from heldout.report.scored import ScoredRows
from heldout.stats.predictions import Predictions


def calibration(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    facts, scores = scored.facts, predictions.scores
    if scores is None or not predictions.probabilistic:
        return []
    colour, multiclass = facts.colours[facts.chosen], facts.target.is_multiclass

    def plot(ax: Axes) -> ChartData:
        case, probability = scored.cases, scores.reshape(scored.cases.shape)
        if multiclass:
            top = probability.argmax(axis=1)[:, None]
            case, probability = (np.take_along_axis(a, top, axis=1) for a in (case, probability))
        mean, shares, size = curves.calibration(case, probability, scored.weights)
        ax.plot([0, 1], [0, 1], **REFERENCE)
        table = {"probability": mean.round(5), "observed": shares[0].round(4), "count": size}
        if scored.draws:
            trials = np.maximum(size * scored.independent_share, 1)
            low, high = curves.band(shares, facts.outcome.estimates.level, trials)
            ax.vlines(mean, low, high, color=colour, linewidth=0.9)
            table |= {"low": low.round(4), "high": high.round(4)}
        ax.scatter(mean, shares[0], (3 + 6 * np.sqrt(size / size.max())) ** 2, colour, linewidths=0)
        x = "Probability of the likeliest class" if multiclass else "Predicted probability"
        y = "Share that were right" if multiclass else "Observed share of positives"
        ax.set(xlabel=x, ylabel=y, xlim=SHARE, ylim=SHARE)
        return table

    pooled = ", all labels together" * (facts.target.is_multilabel)
    caption = (
        f"Predictions in bins of equal width{pooled}; larger dots hold more. Calibrated "
        "probabilities lie on the dashed line."
    )
    return [Chart("calibration", "Calibration", caption, plot)]


def decision_curve(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    facts, scores = scored.facts, predictions.scores
    if scores is None or not predictions.probabilistic or not scored.cases.any():
        return []

    def plot(ax: Axes) -> ChartData:
        case, colour = scored.cases[:, 0], facts.colours[facts.chosen]
        benefit = curves.net_benefit(case, scores, scored.weights)
        everyone = curves.net_benefit(case, np.ones(len(case)), scored.weights[:, :1])[0]
        ax.plot(THRESHOLDS, everyone, color=INK, label="act on all", linewidth=0.8)
        ax.axhline(0, label="act on none", **REFERENCE)
        table = {"threshold": THRESHOLDS, "net_benefit": benefit[0], "act_on_all": everyone}
        top = float(case.mean())
        if scored.draws:
            table["low"], table["high"] = curves.band(benefit, facts.outcome.estimates.level)
            ax.fill_between(THRESHOLDS, table["low"], table["high"], color=colour, **BAND)
            top = max(top, table["high"].max())
        ax.plot(THRESHOLDS, benefit[0], color=colour, label=facts.chosen, linewidth=1.9)
        ax.set(xlabel="Threshold probability", ylabel="Net benefit")
        ax.set(xlim=SHARE, ylim=(-0.25 * top, 1.05 * top))
        return {name: values.round(5) for name, values in table.items()}

    caption = (
        "Acting on rows above a threshold is worthwhile where the model’s line lies above both "
        "others (Vickers and Elkin, 2006)."
    )
    return [Chart("decision-curve", "Decision curve", caption, plot)]
