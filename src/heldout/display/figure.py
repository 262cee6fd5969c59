"""A chart as a matplotlib figure, and a figure as SVG and PDF."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.lines import Line2D

from heldout.display.blocks import Chart
from heldout.display.labels import FAMILIES, SIZE, shorten, typeset, width
from heldout.display.style import COLUMN, FAINT, GREY, INK
from heldout.display.ticks import set_numeric_ticks

# In points: a line of text, and what a legend's entry takes beside its label.
LINE, KEY = 11.5, 23

STYLE: Any = {
    **dict.fromkeys(["font.size", "axes.titlesize"], SIZE),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "xtick.bottom", "ytick.left"], False),
    **dict.fromkeys(["axes.xmargin", "axes.ymargin"], 0.04),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "lines.markeredgewidth"], 1),
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.linewidth": 0.6,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "figure.dpi": 144,
    "font.family": FAMILIES,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.borderpad": 0,
    "legend.columnspacing": 0.9,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.4,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "lines.solid_capstyle": "butt",
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "text.hinting": "no_hinting",
    "text.parse_math": False,
}


def make_figure(chart: Chart) -> tuple[Figure, pd.DataFrame]:
    """The figure, which pyplot does not know of, and the numbers behind it."""
    across = COLUMN * (2 if chart.wide else 1)
    with _style():
        figure = Figure((across / 72, (chart.aspect * (across - 40) + 36) / 72))
        FigureCanvasAgg(figure)
        ax = figure.add_subplot()
        numbers = pd.DataFrame(chart.draw(ax))
        _lay_out(figure, ax)
    return figure, numbers


def export(figure: Figure, name: str) -> dict[str, bytes]:
    """By suffix. Ids derive from `name`, and neither file holds a date or a version."""
    blank = {"svg": ["Date", "Format", "Type"], "pdf": ["CreationDate", "Producer"]}
    files = {suffix: BytesIO() for suffix in blank}
    with _style({"svg.hashsalt": name}):
        for suffix, keys in blank.items():
            figure.savefig(files[suffix], format=suffix, metadata=dict.fromkeys(["Creator", *keys]))
    return {suffix: file.getvalue() for suffix, file in files.items()}


@contextmanager
def _style(*more: Any) -> Iterator[None]:
    """From matplotlib's defaults, since the user's matplotlibrc must not change the bytes."""
    with matplotlib.style.context(["default", STYLE, *more]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _lay_out(figure: Figure, ax: Axes) -> None:
    """Once, so that saving need not. The legend goes above the axes, where it hides no data."""
    set_numeric_ticks(ax.xaxis, horizontal=True)
    set_numeric_ticks(ax.yaxis, horizontal=False)
    across = figure.get_figwidth() * 72
    artists: list[Any] = [*ax.get_children(), *ax.containers]
    entries = {
        label: artist
        for artist in artists
        if (label := artist.get_label()) and isinstance(label, str)
        # Matplotlib's own labels. A user's name may start with an underscore too.
        if not re.fullmatch(r"_(child\d+|container\d+|nolegend_)", label)
    }
    sizes = [width(shorten(label, across - 50)) + KEY for label in entries]
    fitting = (n for n in range(1, len(sizes) + 1) if _span(sizes, n) < across)
    rows = math.ceil(len(sizes) / max(fitting, default=1))
    height = math.ceil(figure.get_figheight() * 72 + LINE * (rows + bool(ax.get_title())))
    figure.set_figheight(height / 72)
    typeset(ax.title, 0.65 * across)
    typeset(ax.xaxis.label, across - 20)
    typeset(ax.yaxis.label, height - LINE * rows - 40)
    ax.title.set_in_layout(False)
    top = 1 - LINE * (rows + bool(ax.get_title())) / height
    TightLayoutEngine(pad=0.6, rect=(0, 0, 1, top)).execute(figure)

    frame = ax.get_position()
    ax.title.set(x=0, y=1 + LINE * rows / height / frame.height, ha="left", in_layout=True)
    if width(ax.get_xlabel()) > (2 - frame.x0 - frame.x1) * across - 6:
        ax.xaxis.label.set(x=1, ha="right")
    if entries:
        columns = math.ceil(len(sizes) / rows)
        left = min(0, (1.01 - _span(sizes, columns) / across - frame.x0) / frame.width)
        where = left, 1 + 4 / height / frame.height
        legend = ax.legend(entries.values(), entries, ncols=columns, loc=where)
        for text, key in zip(legend.get_texts(), legend.legend_handles, strict=True):
            typeset(text, across - 50)
            if isinstance(key, Line2D):  # The dots of a dense cloud are too faint for a key.
                key.set(alpha=1, markersize=max(key.get_markersize(), 4))


def _span(sizes: list[float], columns: int) -> float:
    """The width of a legend, which matplotlib fills column by column."""
    return float(sum(map(max, np.array_split(sizes, columns))))
