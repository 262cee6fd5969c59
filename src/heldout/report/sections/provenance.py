"""Where the results came from, and how to get them again."""

import json

from heldout.display.blocks import Block, Code, Graph, Heading, Listing, Text
from heldout.report.data import ReportData
from heldout.report.facts import without_folders
from heldout.stats import numbers

MOST_LOOKS = 100

COMMANDS = """\
dvc pull        # fetch the data and the stored results
heldout run     # compute what is missing, and write this page
heldout verify  # recompute everything elsewhere, and compare"""


def blocks(report: ReportData) -> list[Block]:
    shown: list[Block] = []
    if report.looks:
        shown.append(_looks(report))
    if report.provenance:
        rows = [[name, without_folders(value)] for name, value in report.provenance.items()]
        shown.append(Listing("Data, code and platform", ["What", "Value"], rows))
    commands = COMMANDS if report.outcome else "heldout simulate"
    shown += [Heading("To reproduce"), Text("In a clone of the study:"), Code(commands)]
    if report.outcome:
        settings = report.outcome.config.model_dump(mode="json", exclude_none=True)
        lines = [
            f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()
        ]
        shown.append(Code(without_folders("\n".join(lines)), "The config, with its defaults"))
    if report.graph:
        text = "The rules run from top to bottom. A link that others imply is not drawn."
        shown += [Heading("The workflow"), Text(text, quiet=True), Graph(report.graph)]
    return shown


def _looks(report: ReportData) -> Listing:
    rows = [
        [
            look.date,
            look.commit or numbers.MISSING,
            str(look.seed),
            f"{look.test_rows:,}",
            look.chosen,
            numbers.listed(look.algorithms),
        ]
        for look in report.looks[-MOST_LOOKS:]
    ]
    header = ["Date", "Commit", "Seed", "Test rows", "Chosen", "Scored"]
    note = "Each was recorded before its scores could be seen. Repeating one exactly adds none."
    if len(report.looks) > len(rows):
        note += f" These are the last {len(rows)} of {len(report.looks):,}."
    return Listing("Looks at test rows", header, rows, note)
