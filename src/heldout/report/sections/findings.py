"""Analyses, the simulation and replications: their sentences, figures and tables."""

from collections.abc import Mapping

from heldout.analyses.findings import Findings
from heldout.report.analysis_views import VIEWS
from heldout.report.blocks import Block, Heading, Items, Listing, Text
from heldout.report.facts import capital
from heldout.stats import numbers

MOST_ROWS = 40


def blocks(findings: Findings, view: str, colours: Mapping[str, str], title: str) -> list[Block]:
    own = list(VIEWS[view](findings, colours)) if view in VIEWS else []
    if not any(isinstance(block, Listing) for block in own):
        own += [_listing(name, rows) for name, rows in findings.tables.items() if rows]
    lines = findings.sentences
    said = Items(lines) if len(lines) > 3 else Text(" ".join(lines))
    return [*([Heading(title)] if title else []), *([said] if lines else []), *own]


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
