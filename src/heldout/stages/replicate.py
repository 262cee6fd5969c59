from pathlib import Path

from heldout.analyses.replication import replicate
from heldout.data.collect import conform
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Assignment, Development
from heldout.protocol.persistence import load_model
from heldout.stages.combine import save_findings
from heldout.stages.exchange import config_of, make_public, read
from heldout.stats.estimates import Estimates, Verdicts
from heldout.study.files import json_bytes
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    config, development = config_of(job), read(job, "development", Development)
    estimates, selection = read(job, "estimates", Estimates), read(job, "selection", Selection)
    paths = job.settings["models"]
    working = {name: entry for name, entry in config.algorithms.items() if name in estimates.scores}
    findings = replicate(
        job.label,
        conform(Path(job.settings["file"]), development.table.schema, config, labelled=True),
        config.model_copy(update={"algorithms": working}),
        development,
        read(job, "assignment", Assignment),
        {name: load_model(Path(paths[name])) for name in estimates.scores},
        selection.chosen,
        estimates,
        read(job, "verdicts", Verdicts).looks,
    )
    save_findings(out, findings, f"replications/{job.label}.")
    make_public(out, {f"replications/{job.label}.json": json_bytes(findings.facts)})
