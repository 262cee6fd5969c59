"""One look for every figure and for the page."""

from collections.abc import Iterable
from itertools import cycle

from heldout.stats.predictions import BASELINE

COLUMN = 264.0  # A figure's width in points: about one column of a journal.

INK = "#1f2933"
GREY = "#7b8794"
PALE = "#b9c1ca"
FAINT = "#e4e7eb"

# Okabe and Ito's colours for colour-blind readers, without the yellow that is lost on white, then
# Paul Tol's "muted" set. Colour is never the only cue: names or marker shapes go with it.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#44aa99"),
)
# Classes get colours of their own, from Tol's other sets, so that none is taken for an algorithm.
CLASS_COLOURS = ("#004488", "#ddaa33", "#bb5566", "#228833", "#66ccee", "#aa3377", "#222222")
MARKERS = ("o", "^", "s", "D", "v", "P")


def palette(names: Iterable[str]) -> dict[str, str]:
    """A colour for each algorithm; the baseline is always grey."""
    rivals = dict.fromkeys(name for name in names if name != BASELINE)
    return dict(zip(rivals, cycle(COLOURS))) | {BASELINE: GREY}
