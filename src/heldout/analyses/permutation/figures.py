"""The true lead among those on shuffled labels."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from heldout.analyses.findings import Findings, Record
from heldout.display.blocks import Block, Chart, ChartData
from heldout.display.style import COLOURS, GREY
from heldout.display.words import inline


def blocks(findings: Findings, colours: Mapping[str, str]) -> list[Block]:
    if findings.facts["p"] is None:
        return []
    caption = (
        "The best model's lead over the baseline on each shuffle. The best of many settings "
        "tends to lead even in noise."
    )
    plot = partial(_null_scores, findings.tables["permutation"], findings.facts)
    return [Chart("permutation", "The search on shuffled labels", caption, plot)]


def _null_scores(rows: list[Record], facts: Record, ax: Axes) -> ChartData:
    leads = [row["lead"] for row in rows if row["lead"] is not None]
    counts, edges = np.histogram(leads, bins=min(int(np.sqrt(len(leads))) + 1, 30))
    ax.stairs(counts, edges, fill=True, fc=(GREY, 0.2), ec=GREY, lw=0.8, label="Shuffled labels")
    ax.axvline(facts["lead"], color=COLOURS[1], linewidth=2, label="True labels")
    ax.set(xlabel=f"Lead in {facts['scored']} {inline(facts['metric'])}", ylabel="Shuffles")
    return rows
