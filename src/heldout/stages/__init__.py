"""One thin module per rule. Each has `run(job, out)`, which reads, calls and writes into `out`."""

import time
from importlib import import_module

from heldout.errors import HeldoutError
from heldout.study.fingerprints import changed_files, code_fingerprint
from heldout.study.jobs import Job
from heldout.study.reads import recording_reads
from heldout.study.store import producing


def run_job(job: Job) -> None:
    start = time.perf_counter()
    print(job.title, flush=True)
    _refuse_if_changed(job)
    with producing(job.folder, job.paths) as out, recording_reads(out, job.paths):
        import_module(f"heldout.stages.{job.stage}").run(job, out)
        _refuse_if_changed(job)
    print(f"finished in {time.perf_counter() - start:.2f} s")


def _refuse_if_changed(job: Job) -> None:
    """A result must never be filed under the fingerprint of something else."""
    changed = changed_files(job.sources)
    if job.code != code_fingerprint():
        changed.append("heldout or one of its libraries")
    if changed:
        raise HeldoutError(
            f"{', '.join(changed)} changed after this run began.",
            "Run again. Work that the change does not touch is kept.",
        )
