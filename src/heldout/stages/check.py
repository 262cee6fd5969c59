from dataclasses import asdict
from pathlib import Path

from heldout.data.checks import stopped_by
from heldout.protocol.outcome import check_parts
from heldout.protocol.partition import Assignment, Development
from heldout.stages.exchange import config_of, read
from heldout.study.codec import save
from heldout.study.files import json_bytes
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    checks = check_parts(development, read(job, "assignment", Assignment), config_of(job))
    save(out / "checks.npz", checks)
    listed = [asdict(c) | {"stop": str(stopped_by(c)) if c.question else ""} for c in checks]
    (out / "checks.json").write_bytes(json_bytes(listed))
