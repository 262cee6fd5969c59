"""Marks and cells made from the rows of an analysis's table."""

from collections.abc import Sequence

import numpy as np

from heldout.analyses.findings import Record
from heldout.report.plot import Dots, Line, Mark, Segments
from heldout.report.style import COLOURS, MARKERS
from heldout.stats.arrays import Array
from heldout.stats.estimates import Interval

SHARES = ("power", "false_findings", "coverage", "best_chosen")


def column(rows: Sequence[Record], key: str) -> Array:
    return np.array([row[key] for row in rows], dtype=float)


def interval_of(row: Record, value: str = "value") -> Interval:
    return Interval(row[value], row["low"], row["high"])


def series(
    rows: Sequence[Record], x: str, y: str, colour: str, label: str = "", faint: bool = False
) -> list[Mark]:
    """A line through the points, with bars of two standard errors from the column `y`_se.

    Each colour has its own marker, for readers who cannot tell the colours apart.
    """
    marker = MARKERS[COLOURS.index(colour) % len(MARKERS)] if colour in COLOURS else MARKERS[0]
    across, up, reach = column(rows, x), column(rows, y), 2 * column(rows, f"{y}_se")
    low, high = np.clip([up - reach, up + reach], *((0, 1) if y in SHARES else (None, None)))
    return [
        Segments(across, low, across, high, colour, width=0.8),
        Line(across, up, colour, dash="dashed" if faint else "solid"),
        Dots(across, up, colour, label, marker, size=4, hollow=faint),
    ]
