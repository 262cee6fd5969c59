"""The test score in each subgroup."""

from collections.abc import Mapping
from functools import partial

from heldout.analyses.findings import Findings
from heldout.display.blocks import Block, Chart, Listing
from heldout.display.plots import forest, interval_of
from heldout.display.style import INK
from heldout.display.words import inline
from heldout.stats import numbers


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["subgroups"]
    colour, charts = colours.get(facts["chosen"], INK), []
    for number, name in enumerate(dict.fromkeys(row["column"] for row in rows), 1):
        lines = [
            (f"{row['subgroup']} ({row['rows']:,})", interval_of(row, "score"), colour)
            for row in rows
            if row["column"] == name and row["score"] is not None
        ]
        caption = "Test rows are in brackets; the dashed line is the score on all of them."
        plot = partial(forest, lines, f"Test {inline(facts['metric'])}", facts["overall"])
        charts += [Chart(f"subgroups-{number}", f"By {name}", caption, plot)] if lines else []
    listing = Listing(
        "Test scores by subgroup",
        ("Column", "Subgroup", "Test rows", facts["metric"], "Baseline"),
        [
            [
                row["column"],
                row["subgroup"],
                f"{row['rows']:,}",
                row["reason"]
                if row["score"] is None
                else numbers.interval(interval_of(row, "score")),
                numbers.number(row["baseline"]),
            ]
            for row in rows
        ],
    )
    return [*charts, listing]
