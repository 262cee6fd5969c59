from pathlib import Path

import pandas as pd

from heldout.analyses.findings import Findings, Record
from heldout.analyses.registry import ANALYSES
from heldout.report.tables import to_csv
from heldout.stages.analyse import gather_context
from heldout.stages.exchange import make_public, read_all
from heldout.study.codec import save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    records = [record for batch in read_all(job, "records", list[Record]) for record in batch]
    findings = ANALYSES[job.settings["analysis"]].combine(gather_context(job), records)
    save_findings(out, findings, "tables/")


def save_findings(out: Path, findings: Findings, prefix: str) -> None:
    save(out / "findings.npz", findings)
    (out / "verdict.txt").write_bytes("\n".join(findings.sentences).encode())
    tables = findings.tables.items()
    make_public(out, {f"{prefix}{name}.csv": to_csv(pd.DataFrame(rows)) for name, rows in tables})
