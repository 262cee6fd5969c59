"""How the score and the winner vary over the reruns."""

import json
from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.display.blocks import Block, Chart, ChartData, Listing, Tag
from heldout.display.plots import (
    REFERENCE,
    column,
    dots,
    name_rows,
)
from heldout.display.style import INK
from heldout.display.words import inline, sigfig
from heldout.stats import numbers

SOURCES = {"training": "Training sample", "split": "Split", "seed": "Seed", "test": "Test sample"}


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, (*spread, test) = findings.facts, findings.tables["sensitivity"]
    runs = [row for row in findings.tables["sensitivity_runs"] if row["score"] is not None]
    caption = (
        f"The {facts['scored']} score of {facts['chosen']} in each rerun, about its mean. Lines "
        "span two standard deviations each way; the test sample's comes from the test interval."
    )
    mine = [row for row in [*spread, test] if row["algorithm"] == facts["chosen"]]
    plot = partial(_spreads, mine, runs, facts["metric"], colours.get(facts["chosen"], INK))
    listing = Listing(
        "Scores, winners and settings over the reruns",
        ("Drawn again", "Algorithm", "Mean", "SD", "Wins", "Same setting", "Commonest setting"),
        [
            [
                SOURCES[row["source"]],
                Tag(row["algorithm"], colours.get(row["algorithm"], INK)),
                numbers.number(row["mean"]),
                numbers.MISSING if row["sd"] is None else sigfig(row["sd"], 2),
                f"{row['won']:.0%}",
                f"{row['same_setting']:.0%}",
                numbers.settings(json.loads(row["commonest_setting"])),
            ]
            for row in spread
        ],
        folded=len(spread) > 9,
    )
    wins = partial(_wins, spread, colours)
    return [
        Chart("sensitivity-scores", "What moves the score", caption, plot),
        Chart("sensitivity-winners", "Who wins", "The share of reruns that each one wins.", wins),
        listing,
    ]


def _spreads(
    rows: list[Record], runs: list[Record], metric: str, colour: str, ax: Axes
) -> ChartData:
    sd = column(rows, "sd")
    ax.axvline(0, **REFERENCE)
    ax.hlines(range(len(rows)), -2 * sd, 2 * sd, color=INK, linewidth=1.6)
    for y, row in enumerate(rows):
        source = row["source"], row["algorithm"]
        x = [r["score"] - row["mean"] for r in runs if (r["source"], r["algorithm"]) == source]
        dots(ax, x, y + np.linspace(-0.25, 0.25, len(x)), colour, markersize=3, alpha=0.7)
    ax.set_xlabel(f"Change in {inline(metric)}")
    name_rows(ax, [SOURCES[row["source"]] for row in rows])
    return rows


def _wins(rows: list[Record], colours: Mapping[str, str], ax: Axes) -> ChartData:
    sources = list(dict.fromkeys(row["source"] for row in rows))
    start = np.zeros(len(sources))
    for name in dict.fromkeys(row["algorithm"] for row in rows if row["won"]):
        won = {row["source"]: 100 * row["won"] for row in rows if row["algorithm"] == name}
        shares = [won.get(source, 0) for source in sources]
        ax.barh(range(len(sources)), shares, 0.55, start, color=colours.get(name, INK), label=name)
        start = start + shares
    ax.set(xlabel="Reruns won (%)", xlim=(0, 102))
    name_rows(ax, [SOURCES[source] for source in sources])
    return rows
