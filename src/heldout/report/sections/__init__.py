"""What the page shows, in order. Nothing here draws, so listing the sections is cheap."""

from heldout.analyses.replication.figures import blocks as replication_blocks
from heldout.config.analyses import ANALYSES
from heldout.display.blocks import Block, PageSection
from heldout.display.style import palette
from heldout.report.data import ReportData
from heldout.report.facts import Facts
from heldout.report.sections import (
    checklist,
    data,
    diagnostics,
    findings,
    methods,
    provenance,
    scores,
    sweeps,
)


def sections(report: ReportData) -> list[PageSection]:
    facts = Facts(report.outcome) if report.outcome else None
    colours = facts.colours if facts else palette([])
    analyses: list[Block] = []
    simulation: list[Block] = []
    replications: list[Block] = []
    for each in report.findings:
        own = ANALYSES[each.name].blocks(each, colours)
        if each.name == "simulation":
            simulation += findings.blocks(each, own, heading="")
        else:
            analyses += findings.blocks(each, own, findings.title(each))
    for each in report.replications:
        replications += findings.blocks(each, replication_blocks(each, colours), each.name)
    every = [
        PageSection("comparison", "Comparison", scores.blocks(facts) if facts else []),
        PageSection("model", "The chosen model", diagnostics.blocks(facts) if facts else []),
        PageSection("sweeps", "Sweeps", sweeps.blocks(facts) if facts else []),
        PageSection("data", "Data", data.blocks(facts) if facts else []),
        PageSection("analyses", "Analyses", analyses),
        PageSection("simulation", "Simulation", simulation),
        PageSection("replications", "Replications", replications),
        PageSection("methods", "Methods", methods.blocks(facts, report) if facts else []),
        PageSection("checklist", "Checklist", checklist.blocks(facts, report) if facts else []),
        PageSection("provenance", "Provenance", provenance.blocks(report)),
    ]
    return [section for section in every if section.blocks]
