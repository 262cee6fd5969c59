from pathlib import Path

from heldout.data.collect import collect
from heldout.stages.exchange import config_of
from heldout.study.codec import save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    save(out / "table.npz", collect(config_of(job)))
