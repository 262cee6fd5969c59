"""`heldout run`: Snakemake in this process, with progress and a closing summary."""

import errno
import gc
import os
import shutil
import signal
import subprocess
import sys
import threading
from argparse import Namespace
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from heldout.cli.progress import progress
from heldout.config.loading import read_config
from heldout.engine import worker
from heldout.engine.console_summary import selection_text, study_text
from heldout.engine.profile import PROFILE, upgrade_profile
from heldout.engine.session import READY, open_session, refusals, sessions
from heldout.errors import HeldoutError, explain_os_error, raise_all
from heldout.study.fingerprints import source_hash
from heldout.study.index import study_paths
from heldout.study.jobs import Job
from heldout.study.layout import CONFIG, SKELETON
from heldout.study.publish import is_current

SNAKEFILE = Path("Snakefile")
FORMAT_1_SNAKEFILE = "5eac93c29fc853998bae84a00b9991b9db43ff67e3a995f206c09b99c7f8c89a"


def main(arguments: Namespace) -> None:
    until, extra = getattr(arguments, "until", None), arguments.snakemake
    if until == "select":
        reach("explore", extra)
    elif until not in (None, "report"):
        make_table()  # Snakemake cannot stop at a rule whose jobs are yet to be planned.
        reach("publish", ["--until", until, *extra])
    else:
        _run_all(extra)


def _run_all(extra: list[str]) -> None:
    power = study_paths().results / "tables" / "power.csv"
    simulated = power.exists()
    reach("publish", extra)
    for session in sessions.values():
        if (jobs := session.goals.get("publish")) and is_current(jobs, session.paths):
            print(study_text(jobs), end="\n\n")
            if simulated and not power.exists():
                print("The simulation no longer fits the study. `heldout simulate` renews it.\n")
            print(f"Report: {(session.paths.results / 'report.html').absolute()}")


def make_table() -> None:
    """Run the user's rules that make the table, if any. Call it before taking the study's lock."""
    if _has_own_rules() and (SNAKEFILE.exists() or Path("workflow", SNAKEFILE).exists()):
        upgrade_profile()
        target = str(study_paths().specs / READY)
        command = [sys.executable, "-P", "-m", "snakemake", target, *_quietly(), *_profile()]
        if subprocess.call(command, stdout=sys.stderr):
            raise HeldoutError("The Snakefile could not make the table.", "See the message above.")


def _has_own_rules() -> bool:
    return source_hash(SNAKEFILE) not in (source_hash(SKELETON / SNAKEFILE), FORMAT_1_SNAKEFILE)


def _profile() -> list[str]:
    return [] if PROFILE.parent.exists() else ["--workflow-profile", str(SKELETON / PROFILE.parent)]


def _quietly() -> list[str]:
    """We explain our own jobs' errors. Only Snakemake can show those of other rules."""
    return ["--quiet", *(["rules", "progress", "host"] if _has_own_rules() else ["all"])]


def reach(goal: str, extra: list[str]) -> list[Job]:
    """Run a goal, and give its jobs; none if it was not reached, as after a dry run."""
    upgrade_profile()
    if not extra and not _has_own_rules():
        session = open_session(read_config(CONFIG))
        if session.is_planned() and session.goal(goal) and (jobs := _reached(goal)):
            session.record_rows(jobs[0])
            if goal == "explore":
                print(selection_text(jobs))
            return jobs
        worker.start()  # Its imports overlap Snakemake's.
    # The default target has the user's rules that follow the study, but may lack the study.
    _snakemake(goal, [*[goal] * (goal != "publish"), *(extra or _quietly())])
    if not extra and not any(goal in session.goals for session in sessions.values()):
        _snakemake(goal, [goal, *_quietly()])
    return _reached(goal)


def _reached(goal: str) -> list[Job]:
    for session in sessions.values():
        jobs = session.goals.get(goal, [])
        finished = {job.key for job in jobs} <= session.finished
        if jobs and (finished if goal == "explore" else is_current(jobs, session.paths)):
            return jobs
    return []


def _snakemake(goal: str, words: list[str]) -> None:
    gc.set_threshold(100_000)  # Collecting during Snakemake's many imports finds nothing.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: None)
    worker.stop_on_signals(_interrupt)
    sys.argv = ["snakemake", *(words := [*_profile(), *words])]
    code: Any = 0
    try:
        with progress(goal):
            import_module("snakemake.cli").main(words)
    except SystemExit as end:
        code = end.code
    finally:
        # Snakemake leaves its scheduler's timer running, which would delay the exit by a second.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
    gc.freeze()  # Nor need the exit wait for a last collection.
    if worker.stopped.is_set():
        raise KeyboardInterrupt
    if code:
        _raise_failures()


def _interrupt(number: int) -> None:
    """Treat SIGTERM as Ctrl-C, which reaches the user's rules too and cancels a cluster's jobs."""
    if number == signal.SIGTERM:
        psutil = import_module("psutil")
        for process in [*psutil.Process().children(recursive=True), psutil.Process()]:
            with suppress(psutil.Error):
                process.send_signal(signal.SIGINT)


def _raise_failures() -> None:
    failures = [entry for session in sessions.values() for entry in session.failures.items()]
    distinct = {str(error): (title, error) for title, error in failures}
    raise_all(
        refusals
        or [
            HeldoutError(f"In {title}: {cause.problem}", cause.remedy)
            for title, error in distinct.values()
            for cause in error.causes
        ]
    )
    # Snakemake's own records need space too, and it was told to be quiet.
    if shutil.disk_usage(".").free < 2**20:
        raise explain_os_error(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
    remedy = "See its message above." if _has_own_rules() else "Run `snakemake` to see why."
    raise HeldoutError("Snakemake failed.", remedy)
