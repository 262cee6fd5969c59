"""One run of a study, as the Snakefile and the commands see it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from heldout.config import parse_config
from heldout.engine import worker
from heldout.engine.capacity import machine_capacity
from heldout.engine.closing import closing_jobs
from heldout.engine.plan import PendingRows, Plan, plan_path, saved_plan
from heldout.errors import HeldoutError
from heldout.study.files import write_whole
from heldout.study.jobs import BASE_MEGABYTES, Job, frozen_job, read_spec
from heldout.study.layout import StudyPaths
from heldout.study.ledger import ledger_folders, on_same_data, read_looks, record
from heldout.study.lock import lock_study
from heldout.study.ownership import check_results
from heldout.study.store import copy_job, is_whole, recover, remove_drafts

SHARED_MEGABYTES = BASE_MEGABYTES - 200  # What the forks of one process have in common.
READY = "heldout-table-ready"  # in `specs`: the output of the checkpoint

refusals: list[HeldoutError] = []  # What stopped the Snakefile, outside any job.
sessions: dict[str | None, "Session"] = {}
_capacity = machine_capacity()


def open_session(settings: dict[str, Any], leading: bool = True) -> "Session":
    """`heldout run` may open it early, and the Snakefile then finds it open."""
    config = parse_config({key: settings[key] for key in ("name", "data") if key in settings})
    if config.name not in sessions:
        sessions[config.name] = Session(settings, config.name, config.data.files, leading)
    if sessions[config.name].settings != settings:
        raise HeldoutError(
            "Two studies of this workflow would write the same results.",
            "Give each its own `name` in its config.",
        )
    return sessions[config.name]


class Session:
    """Only the `leading` process plans. A job in a process of its own reads what that froze."""

    def __init__(
        self, settings: dict[str, Any], name: str | None, files: list[str], leading: bool
    ) -> None:
        self.settings, self.files, self.leading = settings, files, leading
        self.paths = StudyPaths(name)
        self.goals: dict[str, list[Job]] = {}
        self.finished: set[str] = set()
        self.failures: dict[str, HeldoutError] = {}
        self._plan: Plan | None = None
        self._recorded = False
        self._jobs: dict[str, Job] = {}
        if leading:
            lock_study(self.paths)
            remove_drafts(self.paths)

    def is_planned(self) -> bool:
        """Whether an earlier plan still holds."""
        self._plan = self._plan or saved_plan(self.settings, self.paths)
        return self._plan is not None

    def goal(self, name: str) -> list[Job]:
        """The jobs of `publish`, `simulate` or `explore`, once the table is there to be read."""
        if not self.leading:
            return [self.job(key) for key in read_spec(f"heldout-{name}", self.paths)]
        if name not in self.goals:
            jobs = self._jobs_of(name)
            self.finished |= {job.key for job in jobs if _recover(job)}
            self._jobs |= {job.key: job for job in jobs}
            self.goals[name] = jobs
        return self.goals[name]

    def freeze(self, name: str) -> None:
        """Write a goal's jobs down for the processes that will run them."""
        for job in (jobs := self.goal(name)):
            job.freeze()
        keys = json.dumps([job.key for job in jobs])
        write_whole(self.paths.specs / f"heldout-{name}.json", keys.encode())

    def job(self, key: str) -> Job:
        return self._jobs.get(key) or frozen_job(key, self.paths)

    def record_rows(self, job: Job) -> None:
        """Before any rule does anything; so a dry run leaves the rows unexplored."""
        if not self._recorded:
            PendingRows(*job.context["rows"]).record()
            self._recorded = True

    def is_copy(self, key: str) -> bool:
        return key in self.finished and _twin(self.job(key)) is not None

    def execute(self, key: str) -> None:
        """If an algorithm's code ends the process, run the job again with that as its failure."""
        job, crashes = self.job(key), dict[str, str]()
        self.record_rows(job)
        waiting = not all(Path(path).exists() for paths in job.inputs.values() for path in paths)
        if waiting and _recover(job):
            return  # A copy is not made to wait for its inputs, even when Snakemake repeats it.
        worker.start(many_jobs=self.leading)
        with _capacity.reserve(job.megabytes - SHARED_MEGABYTES):
            while True:
                job.running.unlink(missing_ok=True)
                attempt = replace(job, context=job.context | {"crashes": crashes})
                try:
                    worker.call("heldout.stages:run_job", [attempt], job.log)
                    self.finished.add(key)
                    return
                except HeldoutError as error:
                    if not (isinstance(error, worker.ProcessCrashed) and job.running.exists()):
                        self.failures[job.title] = error
                        raise
                    crashes[job.running.read_bytes().decode()] = error.problem
                    shutil.copyfile(job.log, job.log.with_suffix(".crash"))

    def _jobs_of(self, goal: str) -> list[Job]:
        if not self.is_planned():
            worker.start()
            log = self.paths.logs / "heldout.plan.log"
            self._plan = worker.call("heldout.engine.planning:make_plan", [self.settings], log)
            self._plan.save(plan_path(self.settings, self.paths))
        plan = self._plan
        assert plan
        folders = ledger_folders()
        record(looks := read_looks(folders), folders)
        evaluate = plan.first("evaluate")
        looks = on_same_data(looks, evaluate.settings["look"]["marks"])
        if goal == "explore":
            if not (jobs := plan.exploration):
                raise HeldoutError(
                    "Nested cross-validation tests on every row, so none can be explored freely.",
                    "Explore with `selection.method: cv`, or run the whole study.",
                )
        else:
            simulating = goal == "simulate"
            # A simulation reports the study too, but never causes its evaluation.
            closed = simulating and not _recover(evaluate)
            jobs = [plan.first("collect"), plan.first("partition")] if closed else plan.study
            if simulating or plan.simulation_requested or _recover(plan.simulation[-1]):
                jobs = jobs + plan.simulation
            jobs = jobs + closing_jobs(plan, jobs, looks)
            check_results(plan.results[goal], self.paths)
        context = {"ledger": [str(folder) for folder in folders], "rows": plan.rows}
        return [replace(job, context=context) for job in jobs]


def _recover(job: Job) -> bool:
    """Whether the job is finished, perhaps as one that had the same rows from other files.

    That one is copied under the new key: at its old path, Snakemake would see changed inputs.
    """
    if recover(job.name, job.paths):
        return True
    if twin := _twin(job):
        copy_job(twin, job.folder)
    return twin is not None


def _twin(job: Job) -> Path | None:
    pattern = f"{job.name.removesuffix(job.key)}{job.content}*"
    found = [*job.paths.work.glob(pattern), *job.paths.store.glob(pattern)]
    return next((folder for folder in found if folder.name != job.key and is_whole(folder)), None)
