"""From data to positions along an axis, and the ticks that mark it."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from heldout.report.plot import Axis, Band, Dots, Line, Mark, Rule, Segments, Values
from heldout.stats.arrays import Array
from heldout.stats.numbers import number

PADDING = 0.04


@dataclass(frozen=True)
class Scale:
    """`start` and `stop` are the axis's ends, as logarithms if `log`."""

    start: float
    stop: float
    log: bool
    ticks: dict[float, str]

    def share(self, values: Values) -> Array:
        """How far along the axis each value lies. An infinite one lies just beyond its end."""
        position = (_transform(values, self.log) - self.start) / (self.stop - self.start)
        return np.asarray(np.clip(position, -10, 10))


def extent(mark: Mark) -> tuple[list[Values], list[Values]]:
    """The x and the y values that a mark needs room for."""
    match mark:
        case Line() | Dots():
            return [mark.x], [mark.y]
        case Segments():
            return [mark.x0, mark.x1], [mark.y0, mark.y1]
        case Band():
            return [mark.x], [mark.low, mark.high]
        case Rule():
            return [[mark.x]], [[mark.y]]
    return [], []


def fit(axis: Axis, data: list[Values], upward: bool) -> Scale:
    if len(axis.names):
        ends = (-0.5, len(axis.names) - 0.5)
        start, stop = reversed(ends) if upward else ends
        return Scale(start, stop, False, dict(enumerate(axis.names)))
    given = [axis.limits] if axis.limits else data
    values = np.concatenate([[], *(_transform(part, axis.log) for part in given)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    margin = PADDING * (high - low) if high - low > 1e-9 * size else 0.05 * size or 0.5
    low, high = low - margin, high + margin
    ticks = _log_ticks(low, high) if axis.log else _even_ticks(low, high, crowded=not upward)
    return Scale(low, high, axis.log, ticks if axis.ticks else {})


def _transform(values: Values, log: bool) -> Array:
    array = np.asarray(values, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(array) if log else array


def _even_ticks(low: float, high: float, crowded: bool) -> dict[float, str]:
    """Side by side (`crowded`), long numbers get fewer ticks."""
    for bins in (6, 4, 2):
        places = np.asarray(MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high))
        decimals = -math.floor(math.log10(places[1] - places[0]) + 1e-6)
        ticks = {float(at): number(float(at), decimals) for at in places if low <= at <= high}
        if not crowded or len(places) * (max(map(len, ticks.values()), default=0) + 1) <= 46:
            break
    return ticks


def _log_ticks(low: float, high: float) -> dict[float, str]:
    stride = math.ceil((high - low) / 5)
    powers = [p for p in range(math.floor(low), math.ceil(high) + 1) if p % stride == 0]
    for multiples in ((1,), (1, 3), (1, 2, 5)):
        places = [m * 10.0**p for p in powers for m in multiples]
        places = [at for at in places if low <= math.log10(at) <= high]
        if len(places) >= 3 or (len(places) == 2 and stride > 1):
            return {at: _short(at) for at in places}
    return _even_ticks(10**low, 10**high, crowded=True)


def _short(place: float) -> str:
    if 1e-3 <= place < 1e5:
        return f"{place:,g}"
    mantissa, exponent = f"{place:.0e}".split("e")
    raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{mantissa}×10{raised}".removeprefix("1×")
