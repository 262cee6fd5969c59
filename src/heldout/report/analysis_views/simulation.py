"""Power, true scores, error rates and flattery, against the size of the study."""

from collections.abc import Mapping, Sequence
from functools import partial

from heldout.analyses.findings import Findings, Record
from heldout.analyses.monte_carlo import GOAL
from heldout.analyses.words import spoken
from heldout.report.analysis_views.series import column, series
from heldout.report.blocks import Block, Chart, Listing
from heldout.report.plot import Axis, Mark, Plot, Rule
from heldout.report.style import COLOURS, palette
from heldout.stats import numbers
from heldout.stats.estimates import Interval

FLATTERY = {
    "holdout_optimism": "Score used to choose",
    "best_on_test_optimism": "Best test score",
    "test_optimism": "Headline test score",
}
RATES = {
    "power": "Power",
    "false_findings": "False findings",
    "coverage": "Coverage",
    "best_chosen": "Truly best chosen",
}
SCORES = {"true_score": "True score", "width": "Interval width"}


def simulation(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["power"]
    metric, level, bars = facts["metric"], facts["level"], " Bars are two Monte Carlo errors."
    best = [row for row in rows if row["protocol"] == facts["best_protocol"]]
    several = len(best) < len(rows)
    whose = f" For the protocol {facts['best_protocol']}." * several
    charts = [
        Chart(
            "simulation-power",
            "Power",
            f"How often the chosen model is shown to beat the baseline.{bars}",
            partial(_by_protocol, rows, "power", Axis("Power", limits=(0, 1)), GOAL),
        ),
        Chart(
            "simulation-true-score",
            "True score",
            f"What the chosen model scores on a large fresh sample.{bars}",
            partial(_by_protocol, rows, "true_score", Axis(f"True {spoken(metric)}"), None),
        ),
        Chart(
            "simulation-errors",
            "Error rates",
            "Findings with the effect switched off, and intervals that miss the true score. The "
            f"dashed line is their limit.{whose}",
            partial(_errors, best, 1 - level),
        ),
        Chart(
            "simulation-flattery",
            "How far scores flatter",
            f"How much better each reported score is than its model's true score.{whose}",
            partial(_flattery, best, metric),
        ),
    ]
    scored = any(row["true_score"] is not None for row in best)
    return [*charts[: None if scored else 1], _listing(rows, several), *_failures(findings)]


def _size_axis(rows: Sequence[Record]) -> Axis:
    sizes = column(rows, "n")
    return Axis("Rows in the study", log=bool(sizes.max() >= 20 * sizes.min()))


def _by_protocol(rows: list[Record], key: str, axis: Axis, goal: float | None) -> Plot:
    colours = palette(names := list(dict.fromkeys(row["protocol"] for row in rows)))
    marks: list[Mark] = [Rule(y=goal)]
    for name in names:
        own = [row for row in rows if row["protocol"] == name]
        marks += series(own, "n", key, colours[name], name if len(names) > 1 else "")
    return Plot(_size_axis(rows), axis, marks, rows)


def _errors(rows: list[Record], limit: float) -> Plot:
    missed = [
        row | {"coverage": 1 - row["coverage"]} for row in rows if row["coverage"] is not None
    ]
    marks = [Rule(y=limit), *series(missed, "n", "coverage", COLOURS[0], "Intervals that miss")]
    if rows[0]["false_findings"] is not None:
        marks += series(rows, "n", "false_findings", COLOURS[1], "False findings", faint=True)
    return Plot(_size_axis(rows), Axis("Share of studies"), marks, rows)


def _flattery(rows: list[Record], metric: str) -> Plot:
    marks: list[Mark] = [Rule(y=0)]
    for (key, label), colour in zip(
        FLATTERY.items(), (COLOURS[1], COLOURS[4], COLOURS[0]), strict=True
    ):
        marks += series(rows, "n", key, colour, label)
    return Plot(_size_axis(rows), Axis(f"{metric}: better by"), marks, rows)


def _listing(rows: list[Record], several: bool) -> Listing:
    def cell(row: Record, key: str) -> str:
        scale = 100 if key in RATES else 1
        if row[key] is None:
            return numbers.MISSING
        value, error = scale * row[key], scale * (row[f"{key}_se"] or 0)
        places = (
            1
            if key in RATES
            else numbers.decimals_for(Interval(value, value - error, value + error))
        )
        return f"{numbers.number(value, places)} ± {numbers.number(error, places)}"

    return Listing(
        "The simulated studies",
        ["Protocol"] * several
        + ["Rows", *(f"{name} (%)" for name in RATES.values()), *SCORES.values(), "Could not run"],
        [
            [row["protocol"]] * several
            + [f"{row['n']:,}", *(cell(row, key) for key in RATES | SCORES), f"{row['failed']:,}"]
            for row in rows
        ],
        "Each ± is one Monte Carlo standard error.",
    )


def _failures(findings: Findings) -> list[Block]:
    rows = sorted(
        findings.tables.get("simulation_failures", []), key=lambda row: -row["replicates"]
    )
    lines = [
        [r["protocol"], f"{r['n']:,}", f"{r['replicates']:,}", r["failure"]] for r in rows[:20]
    ]
    header = ("Protocol", "Rows", "Studies", "Cause")
    return [Listing("Why studies could not run", header, lines, folded=True)] if rows else []
