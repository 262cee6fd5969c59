"""Predicted against observed, and what is left over."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.display.blocks import Block, Chart, ChartData, Text
from heldout.display.plots import REFERENCE
from heldout.report.facts import slugs
from heldout.report.points import cloud, scatter, thinning
from heldout.report.scored import ScoredRows
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

MOST_TARGETS = 6


def charts(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    facts, rows = scored.facts, len(scored.truth)
    columns, colour = facts.target.columns, facts.colours[facts.chosen]
    truth, predicted = scored.truth.reshape(rows, -1), predictions.predicted.reshape(rows, -1)
    blocks: list[Block] = []
    for k, (column, slug) in enumerate(slugs(list(columns[:MOST_TARGETS])).items()):
        suffix = f"-{slug}" * (len(columns) > 1)
        given = (column, truth[:, k], predicted[:, k], colour)
        blocks += [
            Chart(
                f"predicted{suffix}",
                "Predicted against observed",
                f"Perfect predictions would lie on the dashed line.{thinning(rows)}",
                partial(_agreement, *given),
                0.9,
            ),
            Chart(
                f"residuals{suffix}",
                "Residuals",
                "A curve or a funnel here means that errors depend on the prediction.",
                partial(_residuals, *given),
                0.9,
            ),
        ]
    if len(columns) > MOST_TARGETS:
        blocks.append(Text(f"These are the first {MOST_TARGETS} of {len(columns)} targets.", True))
    return blocks


def _agreement(column: str, truth: Array, predicted: Array, colour: str, ax: Axes) -> ChartData:
    x, y = scatter(truth, predicted)
    both = np.r_[x, y] if len(x) else np.zeros(1)
    ends = [both.min(), both.max()]
    ax.plot(ends, ends, **REFERENCE)
    cloud(ax, x, y, colour)
    ax.set(xlabel=f"Observed {column}", ylabel=f"Predicted {column}")
    return {"observed": x, "predicted": y}


def _residuals(column: str, truth: Array, predicted: Array, colour: str, ax: Axes) -> ChartData:
    x, y = scatter(predicted, truth - predicted)
    ax.axhline(0, **REFERENCE)
    cloud(ax, x, y, colour)
    ax.set(xlabel=f"Predicted {column}", ylabel="Observed − predicted")
    return {"predicted": x, "residual": y}
