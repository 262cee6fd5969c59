"""A replication: old and new scores, each conclusion twice, and what has shifted."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256

from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.display.blocks import Block, Chart, ChartData, Listing, Text
from heldout.display.plots import REFERENCE, column, dots, forest, interval_of, name_rows
from heldout.display.style import COLOURS, GREY, INK
from heldout.stats import numbers
from heldout.stats.predictions import BASELINE

DATA = {"original": "study", "new": "new data"}
SHOWN = 12


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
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
            partial(forest, lines, facts["metric_label"], None),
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


def _shift(rows: list[Record], ax: Axes) -> ChartData:
    shown = [row for row in rows if row["standardised_difference"] is not None][:SHOWN]
    x = column(shown, "standardised_difference")
    ax.axvline(0, **REFERENCE)
    for shifted, label, colour in (
        (True, "Beyond chance", COLOURS[1]),
        (False, "Within chance", GREY),
    ):
        if y := [place for place, row in enumerate(shown) if row["shifted"] == shifted]:
            dots(ax, x[y], y, colour, hollow=not shifted, label=label, markersize=5.5)
    ax.set_xlabel("Difference, in standard deviations")
    name_rows(ax, [row["feature"] for row in shown])
    return rows
