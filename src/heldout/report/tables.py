"""Tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from heldout.report.blocks import Listing

# A spreadsheet runs what starts with one of = + - @, but not a plain number or signs alone.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]+")

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After a row's closing \\, a bracket or a star would be read as its argument.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"−": "$-$", "–": "--", "∞": r"$\infty$", "²": r"\textsuperscript{2}"}
)


def to_csv(frame: pd.DataFrame) -> bytes:
    """The one CSV writer. Text that a spreadsheet would run gets an apostrophe in front."""
    safe = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OSU":
            risky = {cell for cell in _texts(column) if _defuse(cell) != cell}
            if risky:
                safe.isetitem(position, column.map(_defuse).to_numpy())
    header = [_defuse(str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()


def to_markdown(listing: Listing) -> bytes:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(map(_markdown, cells))} |"

    lines = [line(listing.header), f"|{'---|' * len(listing.header)}", *map(line, listing.rows)]
    return "\n".join([*lines, "", _markdown(listing.note), ""]).encode()


def to_latex(listing: Listing) -> bytes:
    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{_latex(f'{listing.title}. {listing.note}')}}}",
        rf"\begin{{tabular}}{{{'l' * len(listing.header)}}}",
        *(r"\toprule", line(listing.header), r"\midrule", *map(line, listing.rows), r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


def one_line(text: object) -> str:
    """Without line breaks and control characters, which XML and table rows cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", str(text))


def _texts(column: "pd.Series[Any]") -> set[str]:
    cells = column if column.dtype == object else column.unique()
    return {cell for cell in cells if isinstance(cell, str)}


def _defuse(cell: Any) -> Any:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


def _markdown(cell: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", one_line(cell))


def _latex(cell: object) -> str:
    return one_line(cell).translate(_LATEX)
