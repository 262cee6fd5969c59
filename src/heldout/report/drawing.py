"""A `Plot` as SVG and PDF.

Artists go straight onto the figure, with margins worked out from the labels. Matplotlib's own
axes and layout engines would take three times as long, and a small study's time is mostly this.
"""

import math
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, IdentityTransform

from heldout.report.lettering import SIZE, shorten, width
from heldout.report.marks import Frame, artists, key, label, strokes
from heldout.report.plot import Cells, Mark, Plot
from heldout.report.scales import Scale, extent, fit
from heldout.report.style import COLUMN, FAINT, GREY

LINE = 11.5
EDGE = 3.0

_STYLE: Any = {
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "lines.solid_capstyle": "butt",
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def export(plot: Plot, name: str) -> dict[str, bytes]:
    """By suffix. Ids derive from `name`, and neither file holds a date or a version."""
    svg, pdf = BytesIO(), BytesIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # The user's matplotlibrc must not change the bytes.
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": name})
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = _compose(plot)
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        FigureCanvasSVG(figure).print_svg(svg, metadata=blank)  # type: ignore[no-untyped-call]
        blank = dict.fromkeys(["Creator", "CreationDate", "Producer"])
        FigureCanvasPdf(figure).print_pdf(pdf, metadata=blank)  # type: ignore[no-untyped-call]
    return {"svg": svg.getvalue(), "pdf": pdf.getvalue()}


def _compose(plot: Plot) -> Figure:
    total = COLUMN * (2 if plot.wide else 1)
    extents = [extent(mark) for mark in plot.marks]
    across = fit(plot.x, [values for xs, _ in extents for values in xs], upward=False)
    up = fit(plot.y, [values for _, ys in extents for values in ys], upward=True)
    x_ticks, y_ticks = _shortened(across, 0.3 * total), _shortened(up, 0.36 * total)
    matrix = any(isinstance(mark, Cells) for mark in plot.marks)

    left = EDGE + bool(plot.y.label) * (LINE + 2) + _widest(y_ticks) + 5
    left = max(left, 2 * LINE, 0 if plot.x.names else _widest(x_ticks) / 2)
    right = EDGE + (3 if plot.x.names else max(_widest(x_ticks) / 2 - 4, 3))
    frame_width = total - left - right
    if plot.y.names and not matrix:
        frame_height = max(len(y_ticks) * (17.0 if len(y_ticks) <= 12 else 12.0), 40)
    else:
        frame_height = frame_width * plot.aspect
    upright = bool(plot.x.names) and _widest(x_ticks) + 2 > frame_width / len(x_ticks)
    below = _widest(x_ticks) + 4 if upright else bool(x_ticks) * LINE
    bottom = EDGE + bool(plot.x.label) * (LINE + 2) + below + 3
    frame = Frame(Bbox.from_bounds(left, bottom, frame_width, frame_height), across, up)

    legend = _legend_rows(plot, total)
    height = frame.box.y1 + 8 + LINE * len(legend) + bool(plot.title) * (LINE + 2)
    drawn = [*_axes(plot, frame, matrix), *_ticks(frame, x_ticks, y_ticks, upright)]
    for mark in plot.marks:
        for artist in artists(mark, frame):
            artist.set_clip_box(frame.box.padded(2))
            drawn.append(artist)
    drawn += _legend(legend, frame, total)
    if plot.title:
        title = shorten(plot.title, (total - left - EDGE) / 1.15, SIZE + 0.5)
        drawn.append(label(left, height - LINE, title, SIZE + 0.5, bold=True, ha="left"))

    figure = Figure((total / 72, math.ceil(height) / 72), dpi=72)
    for order, artist in enumerate(drawn):
        artist.set_transform(IdentityTransform())
        artist.set_zorder(order)
        figure.add_artist(artist)
    return figure


def _shortened(scale: Scale, room: float) -> dict[float, str]:
    return {at: shorten(text, room) for at, text in scale.ticks.items()}


def _widest(ticks: dict[float, str]) -> float:
    return max(map(width, ticks.values()), default=0)


def _axes(plot: Plot, frame: Frame, matrix: bool) -> Iterator[Artist]:
    (x0, y0), (x1, y1) = frame.box.get_points()
    if matrix:
        yield strokes(
            [x0, x0, x0, x1], [y0, y1, y0, y0], [x1, x1, x0, x1], [y0, y1, y1, y1], GREY, 0.6
        )
    else:
        xs, ys = frame.x(list(frame.across.ticks)), frame.y(list(frame.up.ticks))
        if not plot.x.names:
            yield strokes(xs, y0, xs, y1, FAINT, 0.5)
        if not plot.y.names:
            yield strokes(x0, ys, x1, ys, FAINT, 0.5)
        yield strokes([x0, x0], [y0, y0], [x1, x0], [y0, y1], GREY, 0.6)
    if plot.x.label:
        text = shorten(plot.x.label, x1 - EDGE)
        yield label(min((x0 + x1) / 2, x1 - width(text) / 2), EDGE + 2, text)
    if plot.y.label:
        text = shorten(plot.y.label, y1 - EDGE)
        yield label(EDGE + SIZE, min((y0 + y1) / 2, y1 - width(text) / 2), text, rotation=90)


def _ticks(
    frame: Frame, x_ticks: dict[float, str], y_ticks: dict[float, str], upright: bool
) -> Iterator[Artist]:
    """Where names would touch, only every so many is written."""
    box = frame.box
    for at, text in list(x_ticks.items())[:: math.ceil(len(x_ticks) * 9 / box.width) or 1]:
        x = frame.x([at])[0]
        if upright:
            yield label(x + 0.35 * SIZE, box.y0 - 4, text, ha="right", rotation=90)
        else:
            yield label(x, box.y0 - LINE + 1, text)
    for at, text in list(y_ticks.items())[:: math.ceil(len(y_ticks) * 9 / box.height) or 1]:
        yield label(box.x0 - 4, frame.y([at])[0] - 0.35 * SIZE, text, ha="right")


_Row = list[tuple[Mark, str]]


def _legend_rows(plot: Plot, total: float) -> list[_Row]:
    rows: list[_Row] = []
    for mark in {mark.label: mark for mark in plot.marks if mark.label}.values():
        entry = (mark, shorten(mark.label, total - 50))
        if rows and _row_width([*rows[-1], entry]) <= total - 2 * EDGE:
            rows[-1].append(entry)
        else:
            rows.append([entry])
    return rows


def _row_width(row: _Row) -> float:
    return sum(width(text) + 22 for _, text in row) - 7


def _legend(rows: list[_Row], frame: Frame, total: float) -> Iterator[Artist]:
    """Above the frame, where it can hide no data."""
    start = min([frame.box.x0, *(total - EDGE - _row_width(row) for row in rows)])
    for index, row in enumerate(reversed(rows)):
        x, y = start, frame.box.y1 + 8 + index * LINE
        for mark, text in row:
            yield key(mark, x, y + 0.35 * SIZE)
            yield label(x + 15, y, text, ha="left")
            x += width(text) + 22
