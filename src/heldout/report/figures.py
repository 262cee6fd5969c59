"""Every figure of a report: as matplotlib figures, and as files."""

from heldout.display.blocks import Chart
from heldout.display.figure import export, make_figure
from heldout.report.data import ReportData
from heldout.report.sections import sections
from heldout.report.tables import to_csv


def charts(report: ReportData) -> dict[str, Chart]:
    """By name, in the page's order. Nothing is drawn until a chart is given to `make_figure`."""
    blocks = (block for section in sections(report) for block in section.blocks)
    return {block.name: block for block in blocks if isinstance(block, Chart)}


def draw(report: ReportData, share: int = 0, shares: int = 1) -> dict[str, bytes]:
    """Every `shares`-th figure from number `share`, as figures/NAME.svg, .pdf and .csv."""
    files = {}
    for chart in list(charts(report).values())[share::shares]:
        figure, numbers = make_figure(chart)
        for suffix, content in (export(figure, chart.name) | {"csv": to_csv(numbers)}).items():
            files[f"figures/{chart.name}.{suffix}"] = content
    return files


def preload() -> None:
    """Load the fonts and backends now, so that forked jobs need not."""
    export(make_figure(Chart("", "", "", lambda ax: {}))[0], "")
