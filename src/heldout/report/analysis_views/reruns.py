"""Views of the search run again: on shuffled labels, and on other samples, splits and seeds."""

import json
from collections.abc import Mapping
from functools import partial

import numpy as np

from heldout.analyses.findings import Findings, Record
from heldout.analyses.words import figure, spoken
from heldout.report.analysis_views.series import column
from heldout.report.blocks import Block, Chart, Listing, Tag
from heldout.report.plot import Axis, Band, Dots, Line, Mark, Plot, Rule, Segments
from heldout.report.style import COLOURS, GREY, INK
from heldout.stats import numbers

SOURCES = {"training": "Training sample", "split": "Split", "seed": "Seed", "test": "Test sample"}


def permutation(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    if findings.facts["p"] is None:
        return []
    caption = (
        "The best model's lead over the baseline on each shuffle. The best of many settings "
        "tends to lead even in noise."
    )
    plot = partial(_null_scores, findings.tables["permutation"], findings.facts)
    return [Chart("permutation", "The search on shuffled labels", caption, plot)]


def _null_scores(rows: list[Record], facts: Record) -> Plot:
    scores = column([row for row in rows if row["lead"] is not None], "lead")
    counts, edges = np.histogram(scores, bins=min(int(np.sqrt(len(scores))) + 1, 30))
    x, y = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1)
    observed, top = facts["lead"], counts.max()
    marks: list[Mark] = [
        Band(x, 0 * y, y, GREY, "Shuffled labels"),
        Line(x, y, GREY, width=0.8),
        Line([observed, observed], [0, top], COLOURS[1], "True labels", width=2),
    ]
    return Plot(
        Axis(f"Lead in {facts['scored']} {spoken(facts['metric'])}"), Axis("Shuffles"), marks, rows
    )


def sensitivity(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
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
                numbers.MISSING if row["sd"] is None else figure(row["sd"], 2),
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


def _spreads(rows: list[Record], runs: list[Record], metric: str, colour: str) -> Plot:
    reach, place = 2 * column(rows, "sd"), np.arange(len(rows))
    marks: list[Mark] = [Rule(x=0), Segments(-reach, place, reach, place, INK, width=1.6)]
    for y, row in enumerate(rows):
        own = [
            r for r in runs if (r["source"], r["algorithm"]) == (row["source"], row["algorithm"])
        ]
        x = [run["score"] - row["mean"] for run in own]
        marks.append(Dots(x, y + np.linspace(-0.25, 0.25, len(x)), colour, size=3, opacity=0.7))
    names = Axis(names=[SOURCES[row["source"]] for row in rows])
    return Plot(Axis(f"Change in {spoken(metric)}"), names, marks, rows)


def _wins(rows: list[Record], colours: Mapping[str, str]) -> Plot:
    sources = list(dict.fromkeys(row["source"] for row in rows))
    start, marks = np.zeros(len(sources)), []
    place = np.arange(len(sources))
    for name in dict.fromkeys(row["algorithm"] for row in rows if row["won"]):
        won = {row["source"]: row["won"] for row in rows if row["algorithm"] == name}
        end = start + [100 * won.get(source, 0) for source in sources]
        marks.append(Segments(start, place, end, place, colours.get(name, INK), name, width=9))
        start = end
    names = Axis(names=[SOURCES[source] for source in sources])
    return Plot(Axis("Reruns won (%)", limits=(0, 100)), names, marks, rows)
