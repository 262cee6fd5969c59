"""One run of a study, as the Snakefile and the commands see it."""

import json
import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from heldout.engine.closing import closing_jobs
from heldout.engine.plan import Plan, replication_files
from heldout.engine.worker import Worker
from heldout.errors import HeldoutError
from heldout.study.files import read_json, write_whole
from heldout.study.fingerprints import code_fingerprint, fingerprint
from heldout.study.jobs import Job, frozen_job
from heldout.study.layout import LOGS, SPECS, UNFINISHED
from heldout.study.ledger import ledger_folders, on_same_data, read_looks, record
from heldout.study.lock import lock_study
from heldout.study.own_code import installed_packages
from heldout.study.publish import mend_results
from heldout.study.store import recover

EXPLORING = ("collect", "partition", "check", "sweep", "select")


class Session:
    """On a cluster node nothing is planned, and jobs are read as they were frozen."""

    def __init__(self) -> None:
        self.goals: dict[str, list[Job]] = {}
        self.finished: set[str] = set()
        self.failures: dict[str, HeldoutError] = {}
        self._jobs: dict[str, Job] = {}
        self._frozen: set[str] = set()
        self._planning: Future[Plan] | None = None
        self._worker: Worker | None = None
        self._starting = threading.Lock()

    def begin(self, settings: dict[str, Any]) -> Future[Plan]:
        """Take the study's lock, and start planning unless an earlier plan still holds."""
        if self._planning is None:
            lock_study()
            mend_results()
            shutil.rmtree(UNFINISHED, ignore_errors=True)
            if plan := _cached_plan(settings):
                self._planning = Future()
                self._planning.set_result(plan)
            else:
                self._planning = ThreadPoolExecutor(1).submit(_new_plan, settings, self.worker())
        return self._planning

    def open(self, settings: dict[str, Any]) -> None:
        """List each goal's jobs, and find the finished ones."""
        if self.goals:
            return
        plan = self.begin(settings).result()
        folders = ledger_folders()
        looks = read_looks(folders)
        record(looks, folders)
        evaluate = plan.stage("evaluate")[0]
        looks = on_same_data(looks, evaluate.settings["marks"])

        simulated = plan.simulation_requested or recover(plan.simulation[-1].name)
        rows = [
            job for job in plan.study if job.stage in ("collect", "partition") and not job.label
        ]
        goals = {
            "publish": plan.study + (plan.simulation if simulated else []),
            # A simulation reports the study too, but never causes its evaluation.
            "simulate": (plan.study if recover(evaluate.name) else rows) + plan.simulation,
        }
        self.goals = {goal: jobs + closing_jobs(plan, jobs, looks) for goal, jobs in goals.items()}
        if len(plan.stage("partition")) == 1:
            self.goals["explore"] = [job for job in plan.study if job.stage in EXPLORING]
        context = {"ledger": [str(folder) for folder in folders]}
        self._jobs = {j.key: replace(j, context=context) for js in self.goals.values() for j in js}
        self.finished = {key for key, job in self._jobs.items() if recover(job.name)}

    def goal(self, name: str) -> list[Job]:
        if name not in self.goals:
            raise HeldoutError(
                "Nested cross-validation tests on every row, so none can be explored freely.",
                "Explore with `selection.method: cv`, or run the whole study.",
            )
        return self.goals[name]

    def job(self, key: str) -> Job:
        """A planned job is frozen when Snakemake first asks about it."""
        if key not in self._jobs:
            return frozen_job(key)
        if key not in self._frozen:
            self._jobs[key].freeze()
            self._frozen.add(key)
        return self._jobs[key]

    def execute(self, key: str, threads: int) -> None:
        job = self.job(key)
        try:
            self.worker().call("heldout.engine.tasks:run_job", [key], job.log, threads)
        except HeldoutError as error:
            self.failures[job.title] = error
            raise

    def worker(self) -> Worker:
        with self._starting:
            self._worker = self._worker or Worker()
            return self._worker

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()


def _cached_plan(settings: dict[str, Any]) -> Plan | None:
    try:
        plan = Plan.from_plain(read_json(_plan_path(settings)))
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return plan if plan.holds() else None


def _new_plan(settings: dict[str, Any], worker: Worker) -> Plan:
    arguments = [settings, replication_files()]
    plain = worker.call("heldout.engine.tasks:make_plan", arguments, LOGS / "plan.log")
    write_whole(_plan_path(settings), json.dumps(plain).encode())
    return Plan.from_plain(plain)


def _plan_path(settings: dict[str, Any]) -> Path:
    # As text, since the order of a grid's parameters is the order of its settings.
    key = fingerprint(repr(settings), replication_files(), code_fingerprint(), installed_packages())
    return SPECS / f"plan-{key}.json"


@cache
def current_session() -> Session:
    """`heldout run` opens it early, and the Snakefile then finds it open."""
    return Session()
