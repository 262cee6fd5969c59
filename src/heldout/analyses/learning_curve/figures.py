"""Learning curves, over training size and over capacity."""

from collections.abc import Mapping
from functools import partial

from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.analyses.learning_curve.capacity import EPOCHS
from heldout.display.blocks import Block, Chart, ChartData
from heldout.display.plots import REFERENCE, column, series
from heldout.display.style import INK
from heldout.display.words import inline


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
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


def _by_size(
    rows: list[Record], chosen: str, metric: str, colours: Mapping[str, str], ax: Axes
) -> ChartData:
    for name in dict.fromkeys(row["algorithm"] for row in rows):
        own, colour = [row for row in rows if row["algorithm"] == name], colours.get(name, INK)
        series(ax, own, "rows", "held_out", colour, name)
        if name == chosen:
            series(ax, own, "rows", "training", colour, f"{name}, on training rows", dashed=True)
    ax.set(xlabel="Training rows", ylabel=f"Held-out {inline(metric)}")
    return rows


def _by_capacity(rows: list[Record], stop: Record, colour: str, ax: Axes) -> ChartData:
    values = column(rows, "value")
    if values.min() > 0 and values.max() >= 10 * values.min():
        ax.set_xscale("log")
    series(ax, rows, "value", "training", colour, "Training", dashed=True)
    series(ax, rows, "value", "held_out", colour, "Held out")
    stops = stop["parameter"] in EPOCHS and stop["best_value"] < values.max()
    label = "Early stopping" if stops else "Lowest held-out loss"
    ax.axvline(stop["best_value"], label=label, **REFERENCE)
    ax.set(xlabel=stop["parameter"], ylabel=stop["metric"])
    return rows
