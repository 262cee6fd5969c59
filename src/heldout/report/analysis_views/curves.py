"""Learning curves, over training size and over capacity."""

from collections.abc import Mapping
from functools import partial

from heldout.analyses.capacity import EPOCHS
from heldout.analyses.findings import Findings, Record
from heldout.analyses.words import spoken
from heldout.report.analysis_views.series import column, series
from heldout.report.blocks import Block, Chart
from heldout.report.plot import Axis, Plot, Rule
from heldout.report.style import INK


def learning_curve(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    chosen, tables = findings.facts["chosen"], findings.tables
    sizes = [row for row in tables.get("learning_curve", []) if row["held_out"] is not None]
    caption = (
        "Each algorithm's chosen setting, refitted on part of the training rows. Bars are two "
        "standard errors over the draws of those rows."
    )
    plot = partial(_by_size, sizes, chosen, findings.facts["metric"], colours)
    charts: list[Block] = [Chart("learning-curve", "Score against training size", caption, plot)]
    for number, stop in enumerate(tables.get("capacity_best", []), 1):
        name = stop["algorithm"]
        rows = [row for row in tables["capacity_curve"] if row["algorithm"] == name]
        caption = "Both losses high is underfitting; a widening gap between them is overfitting."
        plot = partial(_by_capacity, rows, stop, colours.get(name, INK))
        charts.append(Chart(f"capacity-{number}", f"{name}: {stop['parameter']}", caption, plot))
    return charts if sizes else charts[1:]


def _by_size(rows: list[Record], chosen: str, metric: str, colours: Mapping[str, str]) -> Plot:
    marks = []
    for name in dict.fromkeys(row["algorithm"] for row in rows):
        own, colour = [row for row in rows if row["algorithm"] == name], colours.get(name, INK)
        marks += series(own, "rows", "held_out", colour, name)
        if name == chosen:
            marks += series(own, "rows", "training", colour, f"{name}, on training rows", True)
    return Plot(Axis("Training rows"), Axis(f"Held-out {spoken(metric)}"), marks, rows)


def _by_capacity(rows: list[Record], stop: Record, colour: str) -> Plot:
    values = column(rows, "value")
    stops = stop["parameter"] in EPOCHS and stop["best_value"] < values.max()
    least = "Early stopping" if stops else "Least held-out loss"
    marks = [
        *series(rows, "value", "training", colour, "Training", faint=True),
        *series(rows, "value", "held_out", colour, "Held out"),
        Rule(x=stop["best_value"], label=least),
    ]
    spread_out = values.min() > 0 and values.max() >= 10 * values.min()
    return Plot(Axis(stop["parameter"], log=bool(spread_out)), Axis(stop["metric"]), marks, rows)
