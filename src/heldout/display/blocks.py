"""What a section is made of. Every string here is plain text: the page escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The numbers behind a figure: columns by name, or a list of rows.
ChartData = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph. A `quiet` one is a remark in smaller type."""

    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Items:
    lines: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Code:
    text: str
    title: str = ""


@dataclass(frozen=True)
class Tag:
    """A cell that shows a status or, given a `colour`, an algorithm."""

    text: str
    colour: str = ""
    remark: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


@dataclass(frozen=True)
class Listing:
    """A table on the page. A `folded` one opens on a click."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Tag]]
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """A figure, saved as figures/`name`.svg, .pdf and .csv.

    `draw` draws on the matplotlib axes that it is given, and returns the numbers for the CSV. It is
    called only when the figure is wanted, so put costly work inside. Labelled artists get a legend.
    A chart is one journal column wide, or two if `wide`; `aspect` is its height over its width.
    """

    name: str
    title: str
    caption: str
    draw: Callable[["Axes"], ChartData]
    aspect: float = 0.8
    wide: bool = False


@dataclass(frozen=True)
class Graph:
    edges: Sequence[tuple[str, str]]


Block = Heading | Text | Items | Code | Listing | Chart | Graph


@dataclass(frozen=True)
class PageSection:
    anchor: str
    title: str
    blocks: Sequence[Block]
