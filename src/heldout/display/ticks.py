"""Few ticks, with numbers written out as the tables write them."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import (
    AutoLocator,
    Formatter,
    LogLocator,
    MaxNLocator,
    NullLocator,
)

from heldout.stats.numbers import number, place

MOST_CHARACTERS_ABREAST = 44
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class LinearLabels(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        step = values[1] - values[0] if len(values) > 1 else 0
        return [number(float(x), place(step * 1.001, 1) if step else None) for x in values]


def log_label(x: float, _: float) -> str:
    if 1e-3 <= x < 1e5:
        return f"{x:,g}"
    mantissa, exponent = f"{x:.0e}".split("e")
    return f"{mantissa}×10{str(int(exponent)).translate(RAISED)}".removeprefix("1×")


def set_numeric_ticks(axis: Axis, horizontal: bool) -> None:
    """An axis whose ticks were placed or named by hand is left alone."""
    low, high = sorted(axis.get_view_interval())
    locator = axis.get_major_locator()
    if isinstance(locator, LogLocator):
        axis.set_minor_locator(NullLocator())
        if (decades := math.log10(high) - math.log10(low)) >= 1:
            multiples = (1,) if decades >= 3 else (1, 3) if decades >= 1.5 else (1, 2, 5)
            axis.set_major_locator(LogLocator(subs=multiples, numticks=6))
            axis.set_major_formatter(log_label)
            return
    elif not isinstance(locator, AutoLocator):
        return
    for bins in (6, 4, 2):
        locator = MaxNLocator(bins, steps=[1, 2, 5, 10])
        labels = LinearLabels().format_ticks(np.asarray(locator.tick_values(low, high)).tolist())
        if not horizontal or len(" ".join(labels)) < MOST_CHARACTERS_ABREAST:
            break
    axis.set_major_locator(locator)
    axis.set_major_formatter(LinearLabels())
