"""Marks as matplotlib artists, placed in points from the figure's lower left corner."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from heldout.report.lettering import SIZE, font, width
from heldout.report.plot import Band, Cells, Dots, Line, Mark, Rule, Segments, Values
from heldout.report.scales import Scale
from heldout.report.style import INK
from heldout.stats.arrays import Array

SHADES = 20


@dataclass(frozen=True)
class Frame:
    box: Bbox
    across: Scale
    up: Scale

    def x(self, values: Values) -> Array:
        return np.asarray(self.box.x0 + self.box.width * self.across.share(values)).round(2)

    def y(self, values: Values) -> Array:
        return np.asarray(self.box.y0 + self.box.height * self.up.share(values)).round(2)


def artists(mark: Mark, frame: Frame) -> Iterator[Artist]:
    x, y, box = frame.x, frame.y, frame.box
    match mark:
        case Line():
            yield Line2D(x(mark.x), y(mark.y), color=mark.colour, ls=mark.dash, lw=mark.width)
        case Dots():
            yield _dots(x(mark.x), y(mark.y), mark)
        case Segments():
            yield strokes(x(mark.x0), y(mark.y0), x(mark.x1), y(mark.y1), mark.colour, mark.width)
        case Band():
            along, low, high = x(mark.x), y(mark.low), y(mark.high)
            known = np.isfinite(along + low + high)
            edges = [np.c_[along, low][known], np.c_[along, high][known][::-1]]
            if known.any():
                yield PathPatch(Path(np.vstack(edges)), fc=mark.colour, alpha=0.18, lw=0)
        case Rule():
            xs = box.intervalx if mark.x is None else x([mark.x] * 2)
            ys = box.intervaly if mark.y is None else y([mark.y] * 2)
            if mark.x is not None or mark.y is not None:
                yield Line2D(xs, ys, color=mark.colour, ls="dashed", lw=0.8)
        case Cells():
            yield from _cells(mark, frame)


def key(mark: Mark, x: float, y: float) -> Artist:
    """A mark's sample for the legend, 12 points wide from `x`."""
    match mark:
        case Dots():
            return _dots([x + 6], [y], mark, sample=True)
        case Line():
            return Line2D([x, x + 12], [y, y], color=mark.colour, ls=mark.dash, lw=mark.width)
        case Rule():
            return Line2D([x, x + 12], [y, y], color=mark.colour, ls="dashed", lw=0.8)
        case Segments():
            return Line2D([x, x + 12], [y, y], color=mark.colour, lw=min(mark.width, 6))
    return Line2D([x, x + 12], [y, y], color=mark.colour, lw=6, alpha=0.18)


def strokes(x0: Any, y0: Any, x1: Any, y1: Any, colour: str, thickness: float) -> Line2D:
    """Many strokes as one artist: a NaN lifts the pen."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    return Line2D(np.c_[x0, x1, gap].ravel(), np.c_[y0, y1, gap].ravel(), c=colour, lw=thickness)


def label(
    x: float, y: float, text: str, size: float = SIZE, bold: bool = False, **how: Any
) -> Text:
    """`y` is the baseline, the one vertical alignment that holds in whatever font shows an SVG."""
    how = {"color": INK, "ha": "center", "rotation_mode": "anchor"} | how
    return Text(round(x, 2), round(y, 2), text, fontproperties=font(text, size, bold), **how)


def _dots(x: Any, y: Any, mark: Dots, sample: bool = False) -> Line2D:
    outlined = mark.hollow or mark.marker in ("x", "+", "|", "_")
    return Line2D(
        x,
        y,
        ls="none",
        color=mark.colour,
        marker=mark.marker,
        ms=max(mark.size, 4) if sample else mark.size,
        mfc="white" if mark.hollow else mark.colour,
        mew=1.0 if outlined else 0,
        alpha=1.0 if sample else mark.opacity,
    )


def _cells(mark: Cells, frame: Frame) -> Iterator[Artist]:
    """One path for each shade, and nothing for an empty cell."""
    level = np.ceil(np.nan_to_num(mark.shade) * SHADES)
    for shade in np.unique(level[level > 0]):
        rows, columns = np.nonzero(level == shade)
        xs = frame.x(columns[:, None] + np.array([-0.5, 0.5, 0.5, -0.5]))
        ys = frame.y(rows[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]))
        path = Path.make_compound_path_from_polys(np.stack([xs, ys], axis=-1))
        red, green, blue = 1 - (1 - np.array(to_rgb(mark.colour))) * (0.1 + 0.9 * shade / SHADES)
        yield PathPatch(path, fc=(red, green, blue), lw=0)
    if mark.text is None:
        return
    room = min(frame.box.width / level.shape[1], frame.box.height / level.shape[0] * 2) - 2
    size = min(SIZE + 1, room / max(width(str(text), 1) + 1e-9 for text in mark.text.flat))
    if size < 5:
        return
    for row, column in zip(*np.nonzero(mark.text != ""), strict=True):
        x, y = frame.x([column])[0], frame.y([row])[0] - 0.35 * size
        colour = "white" if level[row, column] > 0.55 * SHADES else INK
        yield label(x, y, str(mark.text[row, column]), round(size, 1), color=colour)
