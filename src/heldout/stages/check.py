from dataclasses import asdict
from pathlib import Path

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
    (out / "checks.json").write_bytes(json_bytes([asdict(check) for check in checks]))
