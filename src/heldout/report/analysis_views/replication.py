"""A replication: old and new scores, each conclusion twice, and what has shifted."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256

from heldout.analyses.findings import Findings, Record
from heldout.report.analysis_views.series import column, interval_of
from heldout.report.blocks import Block, Chart, Listing, Text
from heldout.report.forest import forest
from heldout.report.plot import Axis, Dots, Mark, Plot, Rule
from heldout.report.style import COLOURS, GREY, INK
from heldout.stats import numbers
from heldout.stats.predictions import BASELINE

DATA = {"original": "study", "new": "new data"}
SHOWN = 12


def replication(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, tables = findings.facts, findings.tables
    # A file's stem may hold anything, but a figure's name is also an id on the page.
    name = f"replication-{sha256(findings.name.encode()).hexdigest()[:6]}"
    scores = [row for row in tables["scores"] if row["data"] in DATA]
    scores.sort(
        key=lambda row: (
            row["algorithm"] != facts["chosen"],
            row["algorithm"] == BASELINE,
            row["algorithm"],
        )
    )
    lines = [
        (f"{r['algorithm']}, {DATA[r['data']]}", interval_of(r), colours.get(r["algorithm"], INK))
        for r in scores
    ]
    columns = {"original": "Study", "new": "Same models, new data"}
    columns |= {"rerun": "Protocol rerun on new data"} if facts["rerun"] else {}
    return [
        Text(facts["rule"], quiet=True),
        Listing(
            "Each conclusion, then and now",
            ("Conclusion", *columns.values()),
            [
                [row["conclusion"], *(row[key] or numbers.MISSING for key in columns)]
                for row in tables["conclusions"]
            ],
        ),
        Chart(
            f"{name}-scores",
            "The same models on both sets of data",
            f"Scores with {numbers.percent(facts['level'])} intervals. Nothing was refitted.",
            partial(forest, lines, facts["metric_label"]),
        ),
        Chart(
            f"{name}-shift",
            "The features that differ most",
            "The new mean minus that of the study's non-test rows. With few new rows, some of "
            "many features differ by chance.",
            partial(_shift, tables["feature_shift"]),
        ),
        Listing(
            "The target, then and now",
            ("Target", "Study (non-test rows)", "New data", "Corrected p"),
            [
                [f"{row['measure'].capitalize()} of {row['target']}"]
                + [numbers.number(row[key]) for key in DATA]
                + [numbers.p_value(row["p_adjusted"])]
                for row in tables["target_shift"]
            ],
            folded=len(tables["target_shift"]) > 6,
        ),
    ]


def _shift(rows: list[Record]) -> Plot:
    shown = [row for row in rows if row["standardised_difference"] is not None][:SHOWN]
    marks: list[Mark] = [Rule(x=0)]
    for shifted, label, colour in (
        (True, "Beyond chance", COLOURS[1]),
        (False, "Within chance", GREY),
    ):
        if y := [place for place, row in enumerate(shown) if row["shifted"] == shifted]:
            x = column(shown, "standardised_difference")[y]
            marks.append(Dots(x, y, colour, label, size=5.5, hollow=not shifted))
    names = Axis(names=[row["feature"] for row in shown])
    return Plot(Axis("Difference, in standard deviations"), names, marks, rows)
