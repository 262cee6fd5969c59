"""`heldout run`: Snakemake in this process, with progress and a closing summary."""

import errno
import gc
import os
import shutil
import signal
import sys
from argparse import Namespace
from importlib import import_module
from typing import Any

from heldout.cli.progress import progress
from heldout.config.loading import read_config
from heldout.engine.glance import selection_text, study_text
from heldout.engine.session import Session, current_session
from heldout.errors import HeldoutError, explain_os_error, raise_all
from heldout.study.jobs import Job
from heldout.study.layout import CONFIG, RESULTS
from heldout.study.publish import is_current


def main(arguments: Namespace) -> None:
    until, extra = getattr(arguments, "until", None), arguments.snakemake
    if until == "select":
        reach("explore", extra)
    elif until not in (None, "report"):
        reach("publish", ["--until", until, *extra])
    else:
        _run_all(extra)


def _run_all(extra: list[str]) -> None:
    power = RESULTS / "tables" / "power.csv"
    simulated = power.exists()
    if jobs := reach("publish", extra):
        print(study_text(jobs), end="\n\n")
        if simulated and not power.exists():
            print("The simulation no longer fits the study. `heldout simulate` renews it.\n")
        print(f"Report: {(RESULTS / 'report.html').absolute()}")


def reach(goal: str, extra: list[str]) -> list[Job]:
    """Run a goal, and give its jobs; none if it was not reached, as after a dry run."""
    session = current_session()
    # Planning overlaps Snakemake's start, unless there are arguments that may amend the config.
    if not extra and session.begin(settings := read_config(CONFIG)).done():
        session.open(settings)
        if _is_reached(session, goal):
            if goal == "explore":
                print(selection_text(session.goal(goal)))
            return session.goal(goal)
    with progress(session, goal):
        succeeded = _snakemake(session, [goal, *(extra or ["--quiet", "all"])])
    gc.freeze()  # Nor need the exit wait for a last collection.
    if not succeeded:
        _raise_failures(session)
    return session.goal(goal) if session.goals and _is_reached(session, goal) else []


def _is_reached(session: Session, goal: str) -> bool:
    jobs = session.goal(goal)
    return all(job.folder.is_dir() for job in jobs) and (goal == "explore" or is_current(jobs))


def _snakemake(session: Session, words: list[str]) -> bool:
    gc.set_threshold(100_000)  # Collecting during Snakemake's many imports finds nothing.
    interrupted = False

    def interrupt(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        session.stop()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.argv = ["snakemake", *words]
    try:
        import_module("snakemake.cli").main(words)
    except SystemExit as end:
        if interrupted:
            raise KeyboardInterrupt from None
        if isinstance(end.code, str):
            raise
        return not end.code
    return True


def _raise_failures(session: Session) -> None:
    distinct = {str(error): (title, error) for title, error in session.failures.items()}
    raise_all(
        [
            HeldoutError(f"In {title}: {cause.problem}", cause.remedy)
            for title, error in distinct.values()
            for cause in error.causes
        ]
    )
    # Snakemake's own records need space too, and it was told to be quiet.
    if shutil.disk_usage(".").free < 2**20:
        raise explain_os_error(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
    raise HeldoutError(
        "Snakemake failed.", "Run `snakemake` in the study to see why; logs are in work/logs/."
    )
