"""The one offline page, and the main table's files."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from heldout.display.blocks import Block, Chart
from heldout.report import graph, tables
from heldout.report.data import ReportData
from heldout.report.facts import Facts
from heldout.report.sections import sections
from heldout.report.sections.opening import opening
from heldout.report.sections.scores import main_listing, main_records


def render(report: ReportData, figures: dict[str, bytes]) -> dict[str, bytes]:
    """`figures` is what `figures.draw` gave, from all shares together."""
    page = template().render(
        opening=opening(report),
        sections=sections(report),
        runs=_runs,
        layout=graph.layout,
        picture=lambda chart: _inline(figures[f"figures/{chart.name}.svg"]),
    )
    files = {"report.html": page.encode()}
    if report.outcome:
        facts = Facts(report.outcome)
        listing = main_listing(facts)
        files["tables/main.csv"] = tables.to_csv(pd.DataFrame(main_records(facts)))
        files["tables/main.md"] = tables.to_markdown(listing)
        files["tables/main.tex"] = tables.to_latex(listing)
    return files


@cache
def template() -> Template:
    environment = Environment(
        loader=PackageLoader("heldout.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["prose"] = _prose
    return environment.get_template("report.html")


def _prose(text: str) -> Markup:
    """Messages put config keys in backticks. A label that is only a word in them stays as it is."""
    key = r"(?:(?<=[ (])|^(?=`\w+\.))`([a-z][\w.: ]*)`"
    return Markup(re.sub(key, r"<code>\1</code>", str(escape(text))))


def _runs(blocks: Sequence[Block]) -> list[tuple[bool, list[Block]]]:
    """Neighbouring charts together, so that they can stand side by side."""
    return [(charts, list(run)) for charts, run in groupby(blocks, lambda b: isinstance(b, Chart))]


def _inline(svg: bytes) -> Markup:
    """Matplotlib escapes labels, so these patterns meet only its own tags.

    It numbers groups from 1 in each file, which would repeat ids on one page.
    """
    text = svg.decode()
    text = re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])
    return Markup(re.sub(r">\s+<", "><", text))
