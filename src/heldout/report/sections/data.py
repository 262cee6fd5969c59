"""The rows that were read and where they went, what they hold, and what is missing."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from heldout.data.characteristics import Summary
from heldout.data.table import EXCLUDED
from heldout.report import numbers
from heldout.report.blocks import Block, Chart, Listing, Text
from heldout.report.facts import Facts, capital
from heldout.report.numbers import MISSING, count, listed
from heldout.report.plot import Axis, Plot, Segments
from heldout.report.sections import maps
from heldout.report.style import GREY
from heldout.stats.arrays import Array

MOST_CATEGORIES = 8
MOST_CLASSES = 100
MOST_BARS = 15
UNFOLDED_ROWS = 24
INDENT = "\u2003"


def blocks(facts: Facts) -> list[Block]:
    table = facts.outcome.development.table
    gaps = np.isnan(table.x).sum(axis=0)
    rows = "row" if facts.nested else "non-test row"
    missing = f"No {rows} lacks a value."
    charts = maps.charts(facts)
    if gaps.any():
        missing = (
            f"Values are missing in {count(int((gaps > 0).sum()), 'feature')}: "
            f"{numbers.share(gaps.sum(), table.x.size)} of the cells in {rows}s."
        )
        most = f" These {MOST_BARS} features lack the most." * int((gaps > 0).sum() > MOST_BARS)
        caption = f"The share of {rows}s without a value.{most}"
        charts.append(Chart("missing", "Missing values", caption, lambda: _missing(facts, gaps)))
    text = Text(" ".join([flow(facts), columns(facts), missing]))
    return [text, *charts, *_characteristics(facts)]


def flow(facts: Facts) -> str:
    """From the rows read to the rows in each part."""
    outcome = facts.outcome
    unlabelled = len(outcome.development.table.schema.rows_without_target)
    unused = int((outcome.assignment.part == EXCLUDED).sum())
    why = "by the given split" if outcome.config.data.split else "to keep the parts apart in time"
    excluded = [f"{unlabelled:,} without a target"] * bool(unlabelled)
    excluded += [f"{unused:,} {why}"] * bool(unused)
    read = f"{count(len(outcome.assignment.row) + unlabelled, 'row')} were read"
    read += f" and {unlabelled + unused:,} excluded ({listed(excluded)})" if excluded else ""
    if facts.nested:
        return (
            f"The table’s {read}; nested cross-validation used {len(outcome.development.table):,}."
        )
    parts = listed(f"{part.rows:,} {name}" for name, part in outcome.characteristics.items())
    return f"The table’s {read}, giving {parts} rows."


def columns(facts: Facts) -> str:
    schema = facts.outcome.development.table.schema
    by_reason: dict[str, list[str]] = {}
    for name, reason in schema.dropped.items():
        by_reason.setdefault(reason, []).append(name)
    kinds = Counter(feature.kind for feature in schema.features)
    adjectives = {"number": "numeric", "category": "categorical", "date": "date"}
    used = listed(f"{n:,} {adjectives[kind]}" for kind, n in sorted(kinds.items(), reverse=True))
    text = f"The models used {used} feature{'s' * (len(schema.features) != 1)}."
    dropped = [f"{listed(names, 5)} ({reason})" for reason, names in list(by_reason.items())[:12]]
    return f"{text} Columns left out: {'; '.join(dropped)}." if dropped else text


def _missing(facts: Facts, gaps: Array) -> Plot:
    table = facts.outcome.development.table
    order = np.argsort(-gaps, kind="stable")[: (gaps > 0).sum()]
    names = [table.schema.features[k].name for k in order]
    share = 100 * gaps[order[:MOST_BARS]] / len(table)
    y = np.arange(len(share))
    bars = Segments(0 * share, y, share, y, GREY, width=8)
    records = {"feature": names, "missing": gaps[order], "rows": len(table)}
    return Plot(Axis("Missing (%)"), Axis(names=names[:MOST_BARS]), [bars], records)


def _characteristics(facts: Facts) -> list[Block]:
    by_part = facts.outcome.characteristics
    parts = list(by_part.values())
    header = ["", *(["All rows"] if facts.nested else map(capital, by_part))]
    sizes = [part.rows for part in parts]
    head = [["Rows", *(f"{size:,}" for size in sizes)]]
    if any(part.units != part.rows for part in parts):
        grouped = facts.outcome.development.table.units.kind == "group"
        head.append(["Groups" if grouped else "Distinct rows", *(f"{p.units:,}" for p in parts)])
    targets = list(zip(*(part.targets for part in parts), strict=True))[:MOST_CLASSES]
    features = zip(*(part.features for part in parts), strict=True)
    outcomes = [row for column in targets for row in _rows(column, sizes, MOST_CLASSES)]
    others = [row for column in features for row in _rows(column, sizes, MOST_CATEGORIES)]
    note = "Numbers and dates are given as median (quartiles), categories as rows (share)."
    last = note
    if parts[0].omitted:
        last += (
            f" {count(parts[0].omitted, 'further feature is', 'further features are')} not listed."
        )
    if len(outcomes) + len(others) <= UNFOLDED_ROWS:
        return [Listing("Characteristics by part", header, head + outcomes + others, last)]
    rest = Listing("The features by part", header, others, last, folded=True)
    if len(outcomes) <= UNFOLDED_ROWS:
        return [Listing("Rows and target by part", header, head + outcomes, note), rest]
    classes = Listing("The target by part", header, outcomes, folded=True)
    return [Listing("Rows by part", header, head), classes, rest]


def _rows(column: Sequence[Summary], sizes: list[int], most: int) -> Iterator[list[str]]:
    """One column's lines of the table; `column` has a summary for each part."""
    first = column[0]

    def line(name: str, counts: Sequence[int]) -> list[str]:
        return [INDENT + name, *map(numbers.share, counts, sizes)]

    if first.kind != "category":
        yield [first.name, *(_quartiles(summary, first) for summary in column)]
    elif not first.counts:
        yield [
            first.name,
            *(count(summary.distinct, "category", "categories") for summary in column),
        ]
    else:
        yield [first.name, *[""] * len(column)]
        common = dict(Counter(first.counts).most_common(most))
        for name in filter(common.__contains__, first.counts):
            yield line(name, [summary.counts[name] for summary in column])
        if len(first.counts) > most:
            rest = [sum(n for name, n in s.counts.items() if name not in common) for s in column]
            yield line(f"({count(len(first.counts) - most, 'other')})", rest)
    if any(summary.missing for summary in column):
        yield line("(missing)", [summary.missing for summary in column])


def _quartiles(summary: Summary, first: Summary) -> str:
    """In every part, to the places that the first part's spread calls for."""
    if summary.median is None or summary.q1 is None or summary.q3 is None:
        return MISSING
    values = [summary.median, summary.q1, summary.q3]
    if summary.kind == "date":
        median, low, high = (str(np.datetime64(int(days // 1), "D")) for days in values)
    else:
        spread = (first.q3 or 0) - (first.q1 or 0) or first.sd or 0
        whole = all(value.is_integer() for value in values)
        places = 0 if whole else numbers.place(spread, 2) if spread else None
        median, low, high = (numbers.number(value, places) for value in values)
    return f"{median} ({low} to {high})"
