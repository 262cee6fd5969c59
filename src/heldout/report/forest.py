"""Estimates with their intervals, one to a line."""

import math
from collections.abc import Sequence

from heldout.report.plot import Axis, Dots, Mark, Plot, Rule, Segments
from heldout.stats.estimates import Interval


def forest(
    rows: Sequence[tuple[str, Interval, str]], axis_label: str, rule: float | None = None
) -> Plot:
    """Each row is a name, an estimate and a colour. An open end runs off the plot."""
    marks: list[Mark] = [Rule(x=rule)]
    for colour in dict.fromkeys(colour for _, _, colour in rows):
        y = [i for i, row in enumerate(rows) if row[2] == colour]
        lows, highs = zip(*(_ends(rows[i][1]) for i in y), strict=True)
        marks.append(Segments(lows, y, highs, y, colour, width=1.6))
        marks.append(Dots([rows[i][1].value for i in y], y, colour, size=5.5))
    table = [{"name": name, "value": e.value, "low": e.low, "high": e.high} for name, e, _ in rows]
    return Plot(Axis(axis_label), Axis(names=[name for name, _, _ in rows]), marks, table)


def _ends(estimate: Interval) -> tuple[float, float]:
    low, high = estimate.low, estimate.high
    if low is None and high is None:
        return math.nan, math.nan
    return -math.inf if low is None else low, math.inf if high is None else high
