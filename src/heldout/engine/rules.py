"""What the rules call. Each job is known by the wildcard `key`."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from heldout.engine import worker
from heldout.engine.console_summary import selection_text
from heldout.engine.profile import upgrade_profile
from heldout.engine.session import READY, open_session, refusals
from heldout.engine.settings import study_settings
from heldout.errors import HeldoutError, explain_os_error
from heldout.study.files import write_whole
from heldout.study.index import INDEX
from heldout.study.ownership import protect_results
from heldout.study.publish import is_current, publish
from heldout.study.store import MANIFEST

# What every study publishes, by its name among the outputs of `publish`.
RESULTS = {
    "report": "report.html",
    "summary": "summary.json",
    "metrics": "metrics.json",
    "provenance": "provenance.json",
    "model": "model.joblib",
    "scores": "plots/scores.csv",
    "listing": INDEX,
}

InputFunction = Callable[[Any], list[str]]


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap a user's mistake in a traceback, or settle for the old results."""
    try:
        yield
    except (HeldoutError, OSError) as error:
        refusals.append(_explained(error))
        if worker.script() != "heldout.cli":  # which prints them itself
            print(f"Error: {refusals[-1]}", file=sys.stderr)
        raise SystemExit(1) from None


def _explained(error: HeldoutError | OSError) -> HeldoutError:
    return explain_os_error(error) if isinstance(error, OSError) else error


class StudyRules:
    def __init__(self, config: dict[str, Any], workflow: Any, checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        with _plainly():
            settings = study_settings(config, workflow)
            self._session = session = open_session(settings, workflow.is_main_process)
            self.paths = session.paths
            # Snakemake reads braces as a wildcard, so no rule can make such a file.
            self.files = [file for file in session.files if "{" not in file]
            self.results = {name: str(self.paths.results / file) for name, file in RESULTS.items()}
            self.ready, self.request, self._stale = (
                self.paths.specs / name for name in (READY, "heldout-request", "heldout-stale")
            )
            if session.leading:
                upgrade_profile()
                worker.stop_on_signals()
                protect_results(RESULTS.values(), self.paths)
                self._stamp()

    def _stamp(self) -> None:
        """Leave the checkpoint up to date, unless the table is missing.

        It then runs only after a rule that makes the table, and a dry run can list every job.
        """
        self._stale.parent.mkdir(parents=True, exist_ok=True)
        for stamp in (self.request, self._stale, self.ready):
            write_whole(stamp, token_hex(8).encode())
        files = list(map(Path, self.files))
        dates = [file.stat().st_mtime + 1e-3 for file in files if file.exists()]
        date = max([time.time(), *dates]) if len(dates) == len(files) else 1
        os.utime(self.ready, (date, date))

    def jobs_of(self, goal: str) -> InputFunction:
        """Fixed paths go stale under DVC, so content decides whether results/ is current."""

        def inputs(_: Any) -> list[str]:
            session = self._session
            if session.leading:
                self._checkpoints.plan.get()
            with _plainly():
                jobs = session.goal(goal)
                if session.leading:
                    session.freeze(goal)
                stale = goal == "publish" and not is_current(jobs, self.paths)
            manifests = (job.folder / MANIFEST for job in jobs)
            done = [ancient(str(path)) for path in manifests]
            return [*done, str(self._stale) if stale else ancient(str(self._stale))]

        return inputs

    def table(self, wildcards: Any) -> list[str]:
        return self._ancient(wildcards, self.files)

    def planned(self, output: str) -> InputFunction:
        """The files of another rule's output that the plan gives to a job."""
        folder, name = f"{output.partition('/{')[0]}/", output.rpartition("}")[2]

        def inputs(wildcards: Any) -> list[str]:
            given = [p for paths in self._session.job(wildcards.key).inputs.values() for p in paths]
            return self._ancient(
                wildcards, [p for p in given if p.startswith(folder) and p.endswith(name)]
            )

        return inputs

    def _ancient(self, wildcards: Any, paths: list[str]) -> list[str]:
        """Keys decide what is stale, never dates. A job that was copied needs no missing input."""
        present = [path for path in paths if Path(path).exists()]
        copied = present != paths and self._session.is_copy(wildcards.key)
        return [ancient(path) for path in (present if copied else paths)]

    def listing(self, wildcards: Any) -> list[str]:
        """A missing input makes Snakemake prefer a rule of the user's that has the same output."""
        file = str(self.paths.results / wildcards.file)
        with suppress(HeldoutError):  # The file may be the user's.
            protect_results([wildcards.file], self.paths)
        makers = [rule for rule in self._workflow.rules if rule.is_producer(file)]
        return [self.results["listing"] if len(makers) == 1 else f"{self.ready}-never"]

    def memory(self, wildcards: Any, attempt: int) -> int:
        return int(self._session.job(wildcards.key).megabytes * 2 ** (attempt - 1))

    def priority(self, wildcards: Any) -> float:
        return self._session.job(wildcards.key).priority

    def execute(self, wildcards: Any) -> None:
        try:
            self._session.execute(wildcards.key)
        except HeldoutError as error:
            raise WorkflowError(str(error)) from None

    def publish(self, goal: str) -> None:
        try:
            self._session.record_rows((jobs := self._session.goal(goal))[0])
            publish(jobs, self.paths)
        except (HeldoutError, OSError) as error:
            self._session.failures["publish"] = _explained(error)
            raise WorkflowError(str(_explained(error))) from None

    def require(self, output: Any) -> None:
        if not Path(output[0]).exists():
            raise WorkflowError(f"This study makes no {output[0]}. Is its analysis in the config?")

    def show_selection(self) -> None:
        self._session.record_rows((jobs := self._session.goal("explore"))[0])
        print(selection_text(jobs))
