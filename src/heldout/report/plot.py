"""A figure described as data: two axes, some marks, and the table behind them.

`drawing` works out ticks, margins and the legend from this, so no section sets a size, and no
label can be clipped. Points that are NaN or None are left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from heldout.report.style import GREY, INK
from heldout.stats.arrays import Array

Values = Sequence[float | None] | Array


@dataclass(frozen=True)
class Axis:
    """With `names`, position i carries the i-th name, counted from the left or from the top.

    `limits` are the data's when left out. `ticks=False` suits an axis without a unit.
    """

    label: str = ""
    limits: tuple[float, float] | None = None
    names: Sequence[str] = ()
    log: bool = False
    ticks: bool = True


@dataclass(frozen=True)
class Line:
    """A mark with a `label` appears in the legend."""

    x: Values
    y: Values
    colour: str = INK
    label: str = ""
    dash: str = "solid"
    width: float = 1.3


@dataclass(frozen=True)
class Dots:
    """`marker` is one of matplotlib's, such as "o", "s", "D", "^" or "x"."""

    x: Values
    y: Values
    colour: str = INK
    label: str = ""
    marker: str = "o"
    size: float = 4.0
    hollow: bool = False
    opacity: float = 1.0


@dataclass(frozen=True)
class Segments:
    """Straight strokes from (x0, y0) to (x1, y1): error bars or, when wide, bars."""

    x0: Values
    y0: Values
    x1: Values
    y1: Values
    colour: str = INK
    label: str = ""
    width: float = 1.3


@dataclass(frozen=True)
class Band:
    x: Values
    low: Values
    high: Values
    colour: str = INK
    label: str = ""


@dataclass(frozen=True)
class Rule:
    """A dashed line across the whole plot, at an `x` or at a `y`."""

    x: float | None = None
    y: float | None = None
    colour: str = GREY
    label: str = ""


@dataclass(frozen=True)
class Cells:
    """A matrix over two named axes. `shade` runs from 0 to 1; `text` is shown where it fits."""

    shade: Array
    text: Array | None = None
    colour: str = INK
    label: str = ""


Mark = Line | Dots | Segments | Band | Rule | Cells


@dataclass(frozen=True)
class Plot:
    """`table` becomes the figure's CSV: columns by name, or a list of rows.

    A plot is one journal column wide, or two if `wide`. `aspect` is the frame's height over its
    width; with names on the y axis, their number sets the height instead.
    """

    x: Axis
    y: Axis
    marks: Sequence[Mark]
    table: Mapping[str, Any] | Sequence[Mapping[str, Any]]
    title: str = ""
    aspect: float = 0.8
    wide: bool = False
