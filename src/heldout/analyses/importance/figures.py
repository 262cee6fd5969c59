"""Each column's importance, with its interval."""

from collections.abc import Mapping
from functools import partial

from heldout.analyses.findings import Findings
from heldout.display.blocks import Block, Chart
from heldout.display.plots import forest, interval_of
from heldout.display.style import INK
from heldout.stats import numbers

SHOWN = 15


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    facts, rows = findings.facts, findings.tables["importance"]
    colour = colours.get(facts["chosen"], INK)
    lines = [(row["feature"], interval_of(row, "importance"), colour) for row in rows[:SHOWN]]
    caption = (
        f"How much worse {facts['chosen']} does when one column is shuffled, with "
        f"{numbers.percent(facts['level'])} intervals over the held-out units."
        + f" The first {SHOWN} of {len(rows):,} columns."
        * (len(rows) > SHOWN)
    )
    plot = partial(forest, lines, f"{facts['metric']}: worse by", 0)
    return [Chart("importance", "Permutation importance", caption, plot)]
