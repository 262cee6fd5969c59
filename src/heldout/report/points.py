"""Scatter plots that stay small, and that cannot be read back as rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from heldout.display.plots import dots
from heldout.stats.arrays import Array

LIMIT = 900
COARSE = 24


def scatter(x: Array, y: Array) -> tuple[Array, Array]:
    """The points, rounded and in order of position, thinned evenly if there are many.

    Thinning keeps one point in every occupied cell of a coarse grid, so no outlier is lost.
    """
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) > LIMIT:
        cell = _cell(x) * (COARSE + 1) + _cell(y)
        order = np.lexsort((y, x, cell))
        keep = np.diff(cell[order], prepend=-1) > 0
        keep[np.linspace(0, len(x) - 1, LIMIT).astype(int)] = True
        x, y = x[order[keep]], y[order[keep]]
    x, y = rounded(x), rounded(y)
    order = np.lexsort((y, x))
    return x[order], y[order]


def cloud(ax: Axes, x: Array, y: Array, colour: str, among: int = 0, **look: Any) -> None:
    """Dots that get smaller and fainter the more of them the plot holds."""
    many = max(len(x), among) > 200
    dots(ax, x, y, colour, markersize=2.8 if many else 4, alpha=0.6 if many else 0.8, **look)


def thinning(rows: int) -> str:
    """For a caption."""
    return f" The {rows:,} points are thinned evenly, keeping outliers." if rows > LIMIT else ""


def rounded(values: Array) -> Array:
    """To a power of ten between a 2,000th and a 200th of the range: finer than a plot shows."""
    span = float(np.ptp(values)) if len(values) else 0.0
    return np.round(values, -int(np.floor(np.log10(span / 200)))) + 0.0 if span else values


def _cell(values: Array) -> Array:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1) * COARSE).astype(int)
