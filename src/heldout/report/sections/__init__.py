"""What the page shows, in order. Nothing here draws, so listing the sections is cheap."""

from heldout.report.blocks import Block, Section
from heldout.report.dossier import Dossier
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
from heldout.report.style import palette


def sections(dossier: Dossier) -> list[Section]:
    facts = Facts(dossier.outcome) if dossier.outcome else None
    colours = facts.colours if facts else palette([])
    analyses: list[Block] = []
    simulation: list[Block] = []
    replications: list[Block] = []
    for each in dossier.findings:
        if each.name == "simulation":
            simulation += findings.blocks(each, each.name, colours, title="")
        else:
            analyses += findings.blocks(each, each.name, colours, findings.words(each.name))
    for each in dossier.replications:
        replications += findings.blocks(each, "replication", colours, each.name)
    every = [
        Section("comparison", "Comparison", scores.blocks(facts) if facts else []),
        Section("model", "The chosen model", diagnostics.blocks(facts) if facts else []),
        Section("sweeps", "Sweeps", sweeps.blocks(facts) if facts else []),
        Section("data", "Data", data.blocks(facts) if facts else []),
        Section("analyses", "Analyses", analyses),
        Section("simulation", "Simulation", simulation),
        Section("replications", "Replications", replications),
        Section("methods", "Methods", methods.blocks(facts, dossier) if facts else []),
        Section("checklist", "Checklist", checklist.blocks(facts, dossier) if facts else []),
        Section("provenance", "Provenance", provenance.blocks(dossier)),
    ]
    return [section for section in every if section.blocks]
