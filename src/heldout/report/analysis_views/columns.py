"""Views that go column by column: importance, the screen and subgroups."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from heldout.analyses.findings import Findings, Record
from heldout.analyses.words import spoken
from heldout.report.analysis_views.series import column, interval_of
from heldout.report.blocks import Block, Chart, Listing
from heldout.report.forest import forest
from heldout.report.plot import Axis, Dots, Line, Mark, Plot, Rule
from heldout.report.style import COLOURS, GREY, INK
from heldout.stats import numbers

SHOWN = 15
MOST_POINTS = 400


def importance(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["importance"]
    colour = colours.get(facts["chosen"], INK)
    lines = [(row["feature"], interval_of(row, "importance"), colour) for row in rows[:SHOWN]]
    caption = (
        f"How much worse {facts['chosen']} does when one column is shuffled, with "
        f"{numbers.percent(facts['level'])} intervals over the held-out units."
        + f" The first {SHOWN} of {len(rows):,} columns."
        * (len(rows) > SHOWN)
    )
    plot = partial(forest, lines, f"{facts['metric']}: worse by", 0)
    return [Chart("importance", "Permutation importance", caption, plot)]


def screen(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["screen"]
    alpha = facts["alpha"]
    counts = Listing(
        f"Features with p ≤ {alpha:g}",
        ("Tested", "Uncorrected", "Bonferroni", "Benjamini–Hochberg"),
        [[f"{facts[key]:,}" for key in ("features", "uncorrected", "bonferroni", "bh")]],
    )
    least = Listing(
        "The features with the least p-values",
        ("Feature", "Rank correlation", "p", "Bonferroni", "Benjamini–Hochberg"),
        [
            [row["feature"], numbers.number(row["correlation"], 2)]
            + [numbers.p_value(row[key]) for key in ("p", "p_bonferroni", "p_bh")]
            for row in rows[:SHOWN]
        ],
        folded=True,
    )
    caption = (
        "Each feature's p-value, least first. Noise follows the grey line; a point above a "
        "threshold passes it."
    )
    charts = [Chart("screen", "One test per feature", caption, partial(_p_values, rows, alpha))]
    if side := facts["image_side"]:
        caption = "Each pixel that passes, in its place in the image."
        charts.append(
            Chart("screen-image", "Active pixels", caption, partial(_image, rows, side, alpha))
        )
    return [counts, *charts, least]


def _image(rows: list[Record], side: int, alpha: float) -> Plot:
    active = [row for row in rows if row["p"] <= alpha]
    down, across = np.divmod([int(row["feature"][1:]) - 1 for row in active], side)
    x, y, sure = across + 1, side - down, column(active, "p_bonferroni") <= alpha
    marks = [
        Dots(x[~sure], y[~sure], COLOURS[4], "Uncorrected only", "s", size=6, hollow=True),
        Dots(x[sure], y[sure], COLOURS[1], "Bonferroni too", "s", size=6),
    ]
    axis = Axis(limits=(0.5, side + 0.5), ticks=False)
    return Plot(axis, axis, marks, {"across": x, "up": y, "bonferroni": sure}, aspect=1)


def _p_values(rows: list[Record], alpha: float) -> Plot:
    count = len(rows)
    rank = np.arange(1, count + 1)
    if count > MOST_POINTS:
        rank = np.unique(np.geomspace(1, count, MOST_POINTS).round().astype(int))
    p = column(rows, "p")[rank - 1]
    marks: list[Mark] = [
        Line(rank, -np.log10(rank / (count + 1)), GREY, "Noise"),
        Rule(y=-np.log10(alpha), colour=COLOURS[4], label="Uncorrected"),
        Line(rank, -np.log10(alpha * rank / count), COLOURS[2], "Benjamini–Hochberg", "dashed"),
        Rule(y=-np.log10(alpha / count), colour=COLOURS[1], label="Bonferroni"),
        Dots(rank, -np.log10(np.maximum(p, 1e-300)), size=3),
    ]
    table = {"rank": rank, "feature": [rows[i - 1]["feature"] for i in rank], "p": p}
    return Plot(Axis("Rank of the feature", log=count > 30), Axis("−log₁₀ p"), marks, table)


def subgroups(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["subgroups"]
    colour, charts = colours.get(facts["chosen"], INK), []
    for number, name in enumerate(dict.fromkeys(row["column"] for row in rows), 1):
        lines = [
            (f"{row['subgroup']} ({row['rows']:,})", interval_of(row, "score"), colour)
            for row in rows
            if row["column"] == name and row["score"] is not None
        ]
        caption = "Test rows are in brackets; the dashed line is the score on all of them."
        plot = partial(forest, lines, f"Test {spoken(facts['metric'])}", facts["overall"])
        charts += [Chart(f"subgroups-{number}", f"By {name}", caption, plot)] if lines else []
    listing = Listing(
        "Test scores by subgroup",
        ("Column", "Subgroup", "Test rows", facts["metric"], "Baseline"),
        [
            [
                row["column"],
                row["subgroup"],
                f"{row['rows']:,}",
                row["reason"]
                if row["score"] is None
                else numbers.interval(interval_of(row, "score")),
                numbers.number(row["baseline"]),
            ]
            for row in rows
        ],
    )
    return [*charts, listing]
