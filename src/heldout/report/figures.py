"""Every figure of a report, as files."""

import pandas as pd

from heldout.report.blocks import Chart
from heldout.report.dossier import Dossier
from heldout.report.drawing import export
from heldout.report.plot import Axis, Dots, Plot
from heldout.report.sections import sections
from heldout.report.tables import to_csv


def preload() -> None:
    """Load the fonts and backends now, so that forked jobs need not."""
    letters = "".join(map(chr, range(32, 127)))
    export(Plot(Axis(letters), Axis(), [Dots([0], [0])], {}, title="Title"), "preload")


def draw(dossier: Dossier, share: int = 0, shares: int = 1) -> dict[str, bytes]:
    """Every `shares`-th figure from number `share`, as figures/NAME.svg, .pdf and .csv."""
    blocks = [block for section in sections(dossier) for block in section.blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    files = {}
    for chart in charts[share::shares]:
        plot = chart.plot()
        table = pd.DataFrame(plot.table)
        for suffix, content in (export(plot, chart.name) | {"csv": to_csv(table)}).items():
            files[f"figures/{chart.name}.{suffix}"] = content
    return files
