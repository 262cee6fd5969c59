"""The rows that were read and where they went, what they hold, and what is missing."""

from collections import Counter
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.config.registries import COLUMN_KINDS
from heldout.data.table import EXCLUDED
from heldout.display.blocks import Block, Chart, ChartData, Text
from heldout.display.plots import name_rows
from heldout.display.style import GREY
from heldout.report.facts import Facts
from heldout.report.sections import characteristics, maps
from heldout.stats import numbers
from heldout.stats.arrays import Array
from heldout.stats.numbers import count, listed

MOST_BARS = 15


def blocks(facts: Facts) -> list[Block]:
    table = facts.outcome.development.table
    gaps = np.isnan(table.x).sum(axis=0)
    outside = "" if facts.nested else "non-test "
    rows = f"{outside}row"
    missing = f"No {rows} lacks a value."
    charts = maps.charts(facts)
    if gaps.any():
        missing = (
            f"Values are missing in {count(int((gaps > 0).sum()), 'feature')}: "
            f"{numbers.share(gaps.sum(), table.x.size)} of the {outside}cells."
        )
        most = f" These {MOST_BARS} features lack the most." * int((gaps > 0).sum() > MOST_BARS)
        caption = f"The share of {rows}s without a value.{most}"
        charts.append(Chart("missing", "Missing values", caption, partial(_missing, facts, gaps)))
    text = Text(" ".join([flow(facts), columns(facts), missing]))
    return [text, *charts, *characteristics.listings(facts)]


def flow(facts: Facts) -> str:
    """From the rows read to the rows in each part."""
    outcome = facts.outcome
    unlabelled = len(outcome.development.table.schema.rows_without_target)
    unused = int((outcome.assignment.part == EXCLUDED).sum())
    why = "by the given split" if outcome.config.data.split else "to keep the parts apart in time"
    excluded = [f"{unlabelled:,} without a target"] * bool(unlabelled)
    excluded += [f"{unused:,} {why}"] * bool(unused)
    read = f"Of {count(len(outcome.assignment.row) + unlabelled, 'row')} read"
    lost = f"we excluded {listed(excluded)}" if excluded else "none was excluded"
    if facts.nested:
        return f"{read}, we cross-validated on {len(outcome.development.table):,}; {lost}."
    parts = listed(f"{part.rows:,} to {name}" for name, part in outcome.characteristics.items())
    return f"{read}, we assigned {parts}; {lost}."


def columns(facts: Facts) -> str:
    schema = facts.outcome.development.table.schema
    by_reason: dict[str, list[str]] = {}
    for name, reason in schema.dropped.items():
        by_reason.setdefault(reason, []).append(name)
    kinds = Counter(COLUMN_KINDS[feature.kind].adjective for feature in schema.features)
    used = listed(f"{n:,} {kind}" for kind, n in sorted(kinds.items(), reverse=True))
    text = f"The models used {used} feature{'s' * (len(schema.features) != 1)}."
    dropped = [f"{listed(names, 5)} ({reason})" for reason, names in list(by_reason.items())[:12]]
    return f"{text} Columns left out: {'; '.join(dropped)}." if dropped else text


def _missing(facts: Facts, gaps: Array, ax: Axes) -> ChartData:
    table = facts.outcome.development.table
    order = np.argsort(-gaps, kind="stable")[: (gaps > 0).sum()]
    names = [table.schema.features[k].name for k in order]
    share = 100 * gaps[order[:MOST_BARS]] / len(table)
    ax.barh(range(len(share)), share, 0.5, color=GREY)
    ax.set_xlabel("Missing (%)")
    name_rows(ax, names[:MOST_BARS])
    return {"feature": names, "missing": gaps[order], "rows": len(table)}
