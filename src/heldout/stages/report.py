from pathlib import Path
from typing import Any

from heldout.analyses.findings import Findings
from heldout.protocol.partition import Development
from heldout.report.data import LookRecord, ReportData
from heldout.report.page import render
from heldout.stages.conclude import gather_outcome
from heldout.stages.exchange import make_public, read, read_all
from heldout.stats.estimates import Verdicts
from heldout.study.files import read_json
from heldout.study.fingerprints import versions
from heldout.study.jobs import Job
from heldout.study.ledger import Look
from heldout.study.store import PUBLIC


def run(job: Job, out: Path) -> None:
    figures = {
        name: (listing.parent / PUBLIC / name).read_bytes()
        for listing in map(Path, job.inputs["figures"])
        for name in listing.read_bytes().decode().splitlines()
    }
    make_public(out, render(gather_report_data(job), figures))


def gather_report_data(job: Job) -> ReportData:
    findings = tuple(read_all(job, "findings", Findings))
    graph = tuple(map(tuple, job.settings["graph"]))
    if "verdicts" not in job.inputs:
        return ReportData(None, findings, provenance=versions(), graph=graph)
    development = read(job, "development", Development)
    return ReportData(
        gather_outcome(job, development, read(job, "verdicts", Verdicts)),
        findings,
        tuple(read_all(job, "replications", Findings)),
        tuple(map(_line, read(job, "looks", list[Look]))),
        _readable(read_json(Path(job.inputs["provenance"][0]))),
        graph,
    )


def _line(look: Look) -> LookRecord:
    algorithms = tuple(look.settings)
    return LookRecord(
        look.date[:10], look.commit[:7], look.seed, look.chosen, algorithms, look.test_rows
    )


def _readable(provenance: dict[str, Any]) -> dict[str, str]:
    files = provenance["data"] | provenance["own_code"]
    return {
        **{f"SHA-256 of {Path(name).name}": digest for name, digest in files.items()},
        "Seed": str(provenance["seed"]),
        "Commit": provenance["commit"] or "none yet",
        "Code fingerprint": provenance["code"],
        "Python": provenance["python"],
        "Platform": provenance["platform"],
        **provenance["versions"],
    }
