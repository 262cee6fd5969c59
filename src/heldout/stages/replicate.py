from pathlib import Path

from heldout.analyses.replication import replicate
from heldout.data.collect import conform
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Assignment, Development
from heldout.stages.combine import save_findings
from heldout.stages.exchange import config_of, load_model, make_public, read
from heldout.stats.estimates import Estimates, Verdicts
from heldout.study.files import json_bytes
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    config, development = config_of(job), read(job, "development", Development)
    estimates = read(job, "estimates", Estimates)
    paths = job.settings["models"]
    findings = replicate(
        job.label,
        conform(Path(job.settings["file"]), development.table.schema, config, labelled=True),
        config,
        development,
        read(job, "assignment", Assignment),
        {name: load_model(Path(paths[name])) for name in estimates.scores},
        read(job, "selection", Selection).chosen,
        estimates,
        read(job, "verdicts", Verdicts).looks,
    )
    save_findings(out, findings, f"replications/{job.label}.")
    make_public(out, {f"replications/{job.label}.json": json_bytes(findings.facts)})
