"""Analyses, the simulation and replications: their sentences, figures and tables."""

import re
from collections.abc import Sequence

from heldout.analyses.findings import Findings
from heldout.display.blocks import Block, Heading, Items, Listing, Text
from heldout.display.words import capital
from heldout.stats import numbers

MOST_ROWS = 40


def blocks(findings: Findings, own: Sequence[Block], heading: str) -> list[Block]:
    """An analysis that shows no table of its own has all of its tables listed."""
    if not any(isinstance(block, Listing) for block in own):
        own = [*own, *(_listing(name, rows) for name, rows in findings.tables.items() if rows)]
    lines = findings.sentences
    said = Items(lines) if len(lines) > 3 else Text(" ".join(lines))
    return [*([Heading(heading)] if heading else []), *([said] if lines else []), *own]


def title(findings: Findings) -> str:
    """The last word of an import path serves for an analysis of the user's own."""
    return words(re.split("[.:]", findings.name)[-1].lower())


def words(name: str) -> str:
    return capital(name.replace("_", " "))


def _listing(name: str, records: list[dict[str, object]]) -> Listing:
    keys = list(dict.fromkeys(key for record in records[:MOST_ROWS] for key in record))
    rows = [[_cell(record.get(key)) for key in keys] for record in records[:MOST_ROWS]]
    note = f"The first {len(rows)} of {len(records):,} rows." if len(records) > len(rows) else ""
    return Listing(f"{words(name)}, as a table", list(map(words, keys)), rows, note, folded=True)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return numbers.number(value) if value is None or isinstance(value, float) else str(value)
