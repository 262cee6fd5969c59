"""Where the results came from, and how to get them again."""

import json

from heldout.report.blocks import Block, Code, Graph, Heading, Listing, Text
from heldout.report.dossier import Dossier
from heldout.report.facts import without_folders
from heldout.stats import numbers

MOST_LOOKS = 100

COMMANDS = """\
dvc pull        # fetch the data and the stored results
heldout run     # compute what is missing, and write this page
heldout verify  # recompute everything elsewhere, and compare"""


def blocks(dossier: Dossier) -> list[Block]:
    shown: list[Block] = []
    if dossier.looks:
        shown.append(_looks(dossier))
    if dossier.provenance:
        rows = [[name, without_folders(value)] for name, value in dossier.provenance.items()]
        shown.append(Listing("Data, code and platform", ["What", "Value"], rows))
    commands = COMMANDS if dossier.outcome else "heldout simulate"
    shown += [Heading("To reproduce"), Text("In a clone of the study:"), Code(commands)]
    if dossier.outcome:
        settings = dossier.outcome.config.model_dump(mode="json", exclude_none=True)
        lines = [
            f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()
        ]
        shown.append(Code(without_folders("\n".join(lines)), "The config, with its defaults"))
    if dossier.graph:
        text = "The rules run from top to bottom. A link that others imply is not drawn."
        shown += [Heading("The workflow"), Text(text, quiet=True), Graph(dossier.graph)]
    return shown


def _looks(dossier: Dossier) -> Listing:
    rows = [
        [
            look.date,
            look.commit or numbers.MISSING,
            str(look.seed),
            f"{look.test_rows:,}",
            look.chosen,
            numbers.listed(look.algorithms),
        ]
        for look in dossier.looks[-MOST_LOOKS:]
    ]
    header = ["Date", "Commit", "Seed", "Test rows", "Chosen", "Scored"]
    note = "Each was recorded before its scores could be seen. Repeating one exactly adds none."
    if len(dossier.looks) > len(rows):
        note += f" These are the last {len(rows)} of {len(dossier.looks):,}."
    return Listing("Looks at test rows", header, rows, note)
