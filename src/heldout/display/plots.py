"""The kinds of plot that several figures share, each drawn on the axes that it is given."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from heldout.display.blocks import ChartData
from heldout.display.labels import shorten, typeset, width
from heldout.display.style import COLOURS, GREY, MARKERS
from heldout.stats.arrays import Array
from heldout.stats.estimates import Interval

Row = Mapping[str, Any]

# The limits of an axis of shares, with room for a marker at either end.
SHARE = (-0.04, 1.04)
BAND: Any = {"alpha": 0.18, "linewidth": 0}
REFERENCE: Any = {"color": GREY, "linestyle": "dashed", "linewidth": 0.8, "zorder": 1}


def column(rows: Sequence[Row], key: str) -> Array:
    return np.array([row[key] for row in rows], dtype=float)


def interval_of(row: Row, value: str = "value") -> Interval:
    return Interval(row[value], row["low"], row["high"])


def name_rows(ax: Axes, names: Sequence[str], resize: bool = True) -> None:
    """Put the i-th name at y = i, from the top. If `resize`, their number sets the height."""
    figure = ax.get_figure(root=True)
    assert figure
    if resize:
        figure.set_figheight((max(len(names) * (17 if len(names) <= 12 else 12), 40) + 36) / 72)
    room = 0.36 * 72 * figure.get_figwidth()
    ax.set_yticks(range(len(names)), [shorten(name, room) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.grid(False, axis="y")
    for label in ax.get_yticklabels():
        typeset(label, room)


def name_columns(ax: Axes, names: Sequence[str]) -> None:
    """Put the i-th name at x = i: upright if they would touch, and only some of very many."""
    figure = ax.get_figure(root=True)
    assert figure
    across = 72 * figure.get_figwidth()
    room = across - 45 - max(width(label.get_text()) for label in ax.get_yticklabels())
    places = range(0, len(names), math.ceil(len(names) * 9 / room))
    texts = [shorten(names[place], 0.3 * across) for place in places]
    widest = max(map(width, texts))
    upright = widest + 2 > room / len(texts)
    ax.set_xticks(places, texts, rotation=90 * upright)
    ax.set_xlim(-0.5, len(names) - 0.5)
    ax.grid(False, axis="x")
    figure.set_figheight(figure.get_figheight() + upright * widest / 72)
    for label in ax.get_xticklabels():
        typeset(label, across)


def forest(
    rows: Sequence[tuple[str, Interval, str]], label: str, reference: float | None, ax: Axes
) -> ChartData:
    """Each row is a name, an estimate and a colour. An open end runs to the edge of the plot."""
    table = [{"name": name, "value": e.value, "low": e.low, "high": e.high} for name, e, _ in rows]
    value, low, high = (column(table, key) for key in ("value", "low", "high"))
    y, colours = np.arange(len(rows)), np.array([colour for _, _, colour in rows])
    if reference is not None:
        ax.axvline(reference, **REFERENCE)
    ax.scatter(value, y, s=30, c=colours, linewidths=0, zorder=3)
    ax.update_datalim(np.c_[np.r_[low, high], np.r_[y, y]])
    ax.autoscale_view()
    left, right = ax.set_xlim(ax.get_xlim())
    known = ~(np.isnan(low) & np.isnan(high))
    low, high = np.fmax(low, left)[known], np.fmin(high, right)[known]
    ax.hlines(y[known], low, high, colours[known].tolist(), linewidth=1.6)
    ax.set_xlabel(label)
    name_rows(ax, [name for name, _, _ in rows])
    return table


def series(
    ax: Axes,
    rows: Sequence[Row],
    x: str,
    y: str,
    colour: str,
    label: str = "",
    dashed: bool = False,
    bounds: tuple[float, float] = (-np.inf, np.inf),
) -> None:
    """A line through the points, with bars of two standard errors from the column `y`_se.

    Each colour has its own marker, for readers who cannot tell the colours apart.
    """
    marker = MARKERS[COLOURS.index(colour) % len(MARKERS)] if colour in COLOURS else MARKERS[0]
    across, up, error = column(rows, x), column(rows, y), 2 * column(rows, f"{y}_se")
    ax.vlines(across, *np.clip([up - error, up + error], *bounds), color=colour, linewidth=0.8)
    look: Any = {"linestyle": "dashed", "markerfacecolor": "white"} if dashed else {}
    ax.plot(across, up, color=colour, label=label, marker=marker, markersize=3.5, **look)


def dots(
    ax: Axes, x: Any, y: Any, colour: str, marker: str = "o", hollow: bool = False, **look: Any
) -> None:
    look |= {"markerfacecolor": "white"} if hollow else {"markeredgewidth": int(marker == "x")}
    ax.plot(x, y, linestyle="none", color=colour, marker=marker, **look)
