"""The table of characteristics by part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.characteristics import Summary
from heldout.display.blocks import Block, Listing
from heldout.display.words import capital
from heldout.report.facts import Facts
from heldout.stats import numbers
from heldout.stats.arrays import Array
from heldout.stats.numbers import MISSING, count

MOST_CATEGORIES = 8
MOST_CLASSES = 100
UNFOLDED_ROWS = 24
INDENT = "\N{EM SPACE}"


def listings(facts: Facts) -> list[Block]:
    by_part = facts.outcome.characteristics
    parts = list(by_part.values())
    header = ["", *(["All rows"] if facts.nested else map(capital, by_part))]
    sizes = [part.rows for part in parts]
    head = [["Rows", *(f"{size:,}" for size in sizes)]]
    if any(part.units != part.rows for part in parts):
        grouped = facts.outcome.development.table.units.kind == "group"
        head.append(["Groups" if grouped else "Distinct rows", *(f"{p.units:,}" for p in parts)])
    targets = list(zip(*(part.targets for part in parts), strict=True))[:MOST_CLASSES]
    table = facts.outcome.development.table
    place = {feature.name: k for k, feature in enumerate(table.schema.features)}
    features = [c for c in zip(*(p.features for p in parts), strict=True) if c[0].name in place]
    if facts.target.is_multilabel:
        yes = facts.target.classes[1]
        targets = [tuple(replace(s, counts={yes: s.counts[yes]}) for s in c) for c in targets]
    outcomes = [row for column in targets for row in _rows(column, sizes, MOST_CLASSES)]
    others: list[list[str]] = []
    for column in features:
        if column[0].kind == "number" and _only_flags(column, table.x[:, place[column[0].name]]):
            column = tuple(map(_as_flags, column, sizes))
        others += _rows(column, sizes, MOST_CATEGORIES)
    note = last = "Numbers and dates are given as median (quartiles), categories as rows (share)."
    if len(features) < len(place):
        last += f" These are the first {len(features)} of {len(place):,} features."
    if len(outcomes) + len(others) <= UNFOLDED_ROWS:
        return [Listing("Characteristics by part", header, head + outcomes + others, last)]
    rest = Listing("The features by part", header, others, last, folded=True)
    if len(outcomes) <= UNFOLDED_ROWS:
        return [Listing("Rows and target by part", header, head + outcomes, note), rest]
    classes = Listing("The target by part", header, outcomes, folded=True)
    return [Listing("Rows by part", header, head), classes, rest]


def _only_flags(column: Sequence[Summary], values: Array) -> bool:
    """Quartiles say little about a column of 0 and 1."""
    flags = np.isin(values[~np.isnan(values)], (0, 1)).all()
    return bool(flags) and all(s.distinct <= 2 and 0 <= (s.mean or 0) <= 1 for s in column)


def _as_flags(summary: Summary, rows: int) -> Summary:
    ones = round((summary.mean or 0) * (rows - summary.missing))
    return replace(summary, kind="category", counts={"1": ones})


def _rows(column: Sequence[Summary], sizes: list[int], most: int) -> Iterator[list[str]]:
    """One column's lines of the table; `column` has a summary for each part."""
    first = column[0]

    def line(name: str, counts: Sequence[int]) -> list[str]:
        return [INDENT + name, *map(numbers.share, counts, sizes)]

    if COLUMN_KINDS[first.kind].is_numeric:
        yield [first.name, *(_quartiles(summary) for summary in column)]
    elif not first.counts:
        yield [
            first.name,
            *(count(summary.distinct, "category", "categories") for summary in column),
        ]
    elif len(first.counts) == 1:
        (only,) = first.counts
        yield [f"{first.name} = {only}", *line(only, [s.counts[only] for s in column])[1:]]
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


def _quartiles(summary: Summary) -> str:
    """Each to three digits of its own, or more if the spread is smaller than that."""
    if summary.median is None or summary.q1 is None or summary.q3 is None:
        return MISSING
    values = [summary.median, summary.q1, summary.q3]
    if summary.kind == "date":
        median, low, high = (str(np.datetime64(int(days // 1), "D")) for days in values)
    else:
        least = max(numbers.place(summary.q3 - summary.q1, 2), 0)
        median, low, high = (
            numbers.number(v, 0 if v.is_integer() else max(numbers.place(v, 3), least))
            for v in values
        )
    return f"{median} ({low} to {high})"
