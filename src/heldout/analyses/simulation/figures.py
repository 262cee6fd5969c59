"""Power, true scores, error rates and optimism, against the size of the study."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.analyses.monte_carlo import GOAL
from heldout.display.blocks import Block, Chart, ChartData, Listing
from heldout.display.plots import REFERENCE, SHARE, column, series
from heldout.display.style import COLOURS, palette
from heldout.display.words import beside, inline
from heldout.stats import numbers
from heldout.stats.estimates import Interval

OPTIMISM = {
    "holdout_optimism": ("Score used to choose", COLOURS[1]),
    "best_on_test_optimism": ("Best test score", COLOURS[4]),
    "test_optimism": ("Headline test score", COLOURS[0]),
}
RATES = {
    "power": "Power",
    "false_findings": "False findings",
    "coverage": "Coverage",
    "best_chosen": "Truly best chosen",
}
SCORES = {"true_score": "True score", "width": "Interval width"}


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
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
            partial(_by_protocol, rows, "power", "Power"),
        ),
        Chart(
            "simulation-true-score",
            "True score",
            f"What the chosen model scores on a large fresh sample.{bars}",
            partial(_by_protocol, rows, "true_score", f"True {inline(metric)}"),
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
            "Optimism of the reported scores",
            f"How much better each reported score is than its model's true score.{whose}",
            partial(_optimism, best, metric),
        ),
    ]
    scored = any(row["true_score"] is not None for row in best)
    return [*charts[: None if scored else 1], _listing(rows, several), *_failures(findings)]


def _by_size(ax: Axes, rows: list[Record], label: str) -> ChartData:
    sizes = column(rows, "n")
    scale = "log" if sizes.max() >= 20 * sizes.min() else "linear"
    ax.set(xlabel="Rows in the study", xscale=scale, ylabel=label)
    return rows


def _by_protocol(rows: list[Record], key: str, label: str, ax: Axes) -> ChartData:
    colours = palette(names := list(dict.fromkeys(row["protocol"] for row in rows)))
    bounds = (0, 1) if key == "power" else (-np.inf, np.inf)
    for name in names:
        own = [row for row in rows if row["protocol"] == name]
        series(ax, own, "n", key, colours[name], name * (len(names) > 1), bounds=bounds)
    if key == "power":
        ax.axhline(GOAL, **REFERENCE)
        ax.set_ylim(SHARE)
    return _by_size(ax, rows, label)


def _errors(rows: list[Record], limit: float, ax: Axes) -> ChartData:
    missed = [r | {"coverage": 1 - r["coverage"]} for r in rows if r["coverage"] is not None]
    ax.axhline(limit, **REFERENCE)
    series(ax, missed, "n", "coverage", COLOURS[0], "Intervals that miss", bounds=(0, 1))
    if rows[0]["false_findings"] is not None:
        series(ax, rows, "n", "false_findings", COLOURS[1], "False findings", True, (0, 1))
    return _by_size(ax, rows, "Share of studies")


def _optimism(rows: list[Record], metric: str, ax: Axes) -> ChartData:
    ax.axhline(0, **REFERENCE)
    for key, (label, colour) in OPTIMISM.items():
        series(ax, rows, "n", key, colour, label)
    return _by_size(ax, rows, f"{metric}: better by")


def _listing(rows: list[Record], several: bool) -> Listing:
    def cell(row: Record, key: str) -> str:
        scale = 100 if key in RATES else 1
        if row[key] is None:
            return numbers.MISSING
        value, error = scale * row[key], scale * (row[f"{key}_se"] or 0)
        places = numbers.decimals_for(Interval(value, value - error, value + error))
        places = 1 if key in RATES else places
        return f"{beside(value, places)} ± {numbers.number(error, places)}"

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
