"""The features' p-values against each threshold."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.display.blocks import Block, Chart, ChartData, Listing
from heldout.display.plots import REFERENCE, column, dots
from heldout.display.style import COLOURS, GREY, INK
from heldout.stats import numbers

SHOWN = 15
MOST_POINTS = 400


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["screen"]
    alpha = facts["alpha"]
    counts = Listing(
        f"Features with p ≤ {alpha:g}",
        ("Tested", "Uncorrected", "Bonferroni", "Benjamini–Hochberg"),
        [[f"{facts[key]:,}" for key in ("features", "uncorrected", "bonferroni", "bh")]],
    )
    least = Listing(
        "The features with the smallest p-values",
        ("Feature", "Rank correlation", "p", "Bonferroni", "Benjamini–Hochberg"),
        [
            [row["feature"], numbers.number(row["correlation"], 2)]
            + [numbers.p_value(row[key]) for key in ("p", "p_bonferroni", "p_bh")]
            for row in rows[:SHOWN]
        ],
        folded=True,
    )
    caption = (
        "Each feature's p-value, smallest first. Noise follows the grey line; a point above a "
        "threshold passes it."
    )
    charts = [Chart("screen", "One test per feature", caption, partial(_p_values, rows, alpha))]
    if side := facts["image_side"]:
        caption = "Each pixel that passes, in its place in the image."
        charts.append(
            Chart("screen-image", "Active pixels", caption, partial(_image, rows, side, alpha), 1)
        )
    return [counts, *charts, least]


def _image(rows: list[Record], side: int, alpha: float, ax: Axes) -> ChartData:
    active = [row for row in rows if row["p"] <= alpha]
    down, across = np.divmod([int(row["feature"][1:]) - 1 for row in active], side)
    x, y, sure = across + 1, side - down, column(active, "p_bonferroni") <= alpha
    dots(ax, x[~sure], y[~sure], COLOURS[4], "s", True, label="Uncorrected only", markersize=6)
    dots(ax, x[sure], y[sure], COLOURS[1], "s", label="Bonferroni too", markersize=6)
    ax.set(xlim=(0, side + 1), ylim=(0, side + 1), xticks=[], yticks=[])
    return {"across": x, "up": y, "bonferroni": sure}


def _p_values(rows: list[Record], alpha: float, ax: Axes) -> ChartData:
    count = len(rows)
    rank = np.arange(1, count + 1)
    if count > MOST_POINTS:
        rank = np.unique(np.geomspace(1, count, MOST_POINTS).round().astype(int))
    p = column(rows, "p")[rank - 1]
    ax.plot(rank, -np.log10(rank / (count + 1)), color=GREY, label="Noise")
    ax.axhline(-np.log10(alpha), **REFERENCE | {"color": COLOURS[4], "label": "Uncorrected"})
    ax.plot(rank, -np.log10(alpha * rank / count), "--", c=COLOURS[2], label="Benjamini–Hochberg")
    ax.axhline(-np.log10(alpha / count), **REFERENCE | {"color": COLOURS[1], "label": "Bonferroni"})
    dots(ax, rank, -np.log10(np.maximum(p, 1e-300)), INK, markersize=3)
    ax.set(
        xlabel="Rank of the feature", ylabel="−log₁₀ p", xscale="log" if count > 30 else "linear"
    )
    return {"rank": rank, "feature": [rows[i - 1]["feature"] for i in rank], "p": p}
