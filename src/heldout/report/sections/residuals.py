"""Predicted against observed, and what is left over."""

from functools import partial

import numpy as np

from heldout.report.blocks import Block, Chart, Text
from heldout.report.facts import slugs
from heldout.report.plot import Axis, Line, Mark, Plot, Rule
from heldout.report.points import cloud, scatter, thinning
from heldout.report.scored import Scored
from heldout.report.style import GREY
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

MOST_TARGETS = 6


def charts(scored: Scored, predictions: Predictions) -> list[Block]:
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
            ),
            Chart(
                f"residuals{suffix}",
                "Residuals",
                "A curve or a funnel here means that errors depend on the prediction.",
                partial(_residuals, *given),
            ),
        ]
    if len(columns) > MOST_TARGETS:
        blocks.append(Text(f"These are the first {MOST_TARGETS} of {len(columns)} targets.", True))
    return blocks


def _agreement(column: str, truth: Array, predicted: Array, colour: str) -> Plot:
    x, y = scatter(truth, predicted)
    both = np.r_[x, y] if len(x) else np.zeros(1)
    ends = [both.min(), both.max()]
    marks: list[Mark] = [Line(ends, ends, GREY, dash="dashed", width=0.8), cloud(x, y, colour)]
    axes = Axis(f"Observed {column}"), Axis(f"Predicted {column}")
    return Plot(*axes, marks, {"observed": x, "predicted": y}, aspect=0.9)


def _residuals(column: str, truth: Array, predicted: Array, colour: str) -> Plot:
    x, y = scatter(predicted, truth - predicted)
    axes = Axis(f"Predicted {column}"), Axis("Observed − predicted")
    return Plot(
        *axes, [Rule(y=0), cloud(x, y, colour)], {"predicted": x, "residual": y}, aspect=0.9
    )
