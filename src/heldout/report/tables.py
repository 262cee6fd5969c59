"""Tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import csv
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from heldout.display.blocks import Listing
from heldout.display.words import one_line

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
    | {"\N{GREEK SMALL LETTER RHO}": r"$\rho$"}
)


def to_csv(frame: pd.DataFrame) -> bytes:
    """The one CSV writer. Text that a spreadsheet would run gets an apostrophe in front."""
    safe, names = frame.copy(deep=False), list(map(str, frame.columns))
    texts = set(names)
    for position, (_, column) in enumerate(frame.items()):
        found = _texts(column)
        texts |= found
        if any(_defuse(cell) != cell for cell in found):
            safe.isetitem(position, column.map(_defuse).to_numpy())
    # With LF line ends, Python leaves a carriage return unquoted, and it would start a new row.
    returns = any("\r" in text for text in texts)
    return safe.to_csv(
        index=False,
        header=list(map(_defuse, names)),
        lineterminator="\n",
        quoting=csv.QUOTE_NONNUMERIC if returns else csv.QUOTE_MINIMAL,
    ).encode()


def to_markdown(listing: Listing) -> bytes:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(map(_markdown, cells))} |"

    lines = [line(listing.header), f"|{'---|' * len(listing.header)}", *map(line, listing.rows)]
    return "\n".join([*lines, "", _markdown(listing.note), ""]).encode()


def to_latex(listing: Listing) -> bytes:
    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    # Columns of long text share what room the others leave.
    columns = zip(*listing.rows, strict=True)
    long = [max(len(str(cell)) for cell in column) > 26 for column in columns]
    kinds = "".join(r">{\raggedright\arraybackslash}X" if wraps else "l" for wraps in long)
    lines = [
        r"% Needs \usepackage{booktabs,tabularx}.",
        r"\begin{table}",
        r"\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex(f'{listing.title}. {listing.note}')}}}\smallskip",
        rf"\begin{{tabularx}}{{\linewidth}}{{@{{}}{kinds}@{{}}}}",
        *(r"\toprule", line(listing.header), r"\midrule", *map(line, listing.rows), r"\bottomrule"),
        r"\end{tabularx}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


def _texts(column: "pd.Series[Any]") -> set[str]:
    if column.dtype.kind not in "OSU":
        return set()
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
