"""What a section is made of. Every string here is plain text: the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from heldout.report.plot import Plot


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

    `plot` is called only by the job that draws it, so put costly work inside. Neighbouring charts
    stand side by side.
    """

    name: str
    title: str
    caption: str
    plot: Callable[[], Plot]


@dataclass(frozen=True)
class Graph:
    edges: Sequence[tuple[str, str]]


Block = Heading | Text | Items | Code | Listing | Chart | Graph


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]
