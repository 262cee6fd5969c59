"""What a worker's forks do. Whatever this module imports, they find loaded."""

import time
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from heldout.config import parse_config
from heldout.engine.planning import make_plan
from heldout.errors import HeldoutError
from heldout.protocol.algorithms import Algorithm
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Development
from heldout.protocol.sweep import Shard
from heldout.protocol.trials import Trial
from heldout.stats.estimates import Estimates
from heldout.study.codec import prepare
from heldout.study.fingerprints import code_fingerprint, file_hash
from heldout.study.jobs import Job, frozen_job
from heldout.study.store import producing

__all__ = ["make_plan", "preload_late", "run_job"]

code_fingerprint()  # of the code as it was loaded
for library in ("chardet", "clevercsv", "pandas", "sklearn.ensemble"):
    import_module(library)


def run_job(key: str) -> None:
    job, start = frozen_job(key), time.perf_counter()
    print(job.title, flush=True)
    _refuse_if_changed(job)
    with producing(job.folder) as out:
        import_module(f"heldout.stages.{job.stage}").run(job, out)
        _refuse_if_changed(job)
    print(f"finished in {time.perf_counter() - start:.2f} s")


def _refuse_if_changed(job: Job) -> None:
    """A result must never be filed under the fingerprint of something else."""
    changed = [name for name, digest in job.sources.items() if file_hash(Path(name)) != digest]
    if job.code != code_fingerprint():
        changed.append("heldout or one of its libraries")
    if changed:
        raise HeldoutError(
            f"{', '.join(changed)} changed after this run began.",
            "Run again. Work that the change does not touch is kept.",
        )


@cache
def preload_late() -> None:
    """What planning does not need is loaded while it goes on."""
    for layer in ("protocol", "stats", "stages"):
        package = import_module(f"heldout.{layer}")
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    parse_config({"data": {}})
    prepare(Development, Algorithm, Shard, tuple[Trial, ...], Selection, Estimates)
    import_module("heldout.report.figures").preload()
    import_module("heldout.report.page").template()
