"""What the Snakefile's rules call. Each job is known by the wildcard `key`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.utils import update_config
from snakemake_interface_common.exceptions import WorkflowError

from heldout.config import read_config
from heldout.engine.glance import selection_text
from heldout.engine.session import current_session
from heldout.errors import HeldoutError, explain_os_error
from heldout.study import publish as results
from heldout.study.layout import CONFIG
from heldout.study.store import MANIFEST


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap a user's mistake in a traceback."""
    try:
        yield
    except HeldoutError as error:
        raise SystemExit(f"Error: {error}") from None
    except OSError as error:
        raise SystemExit(f"Error: {explain_os_error(error)}") from None


def open_study(workflow: Any) -> None:
    """Plan the run. `--configfile` replaces the study's config, and `--config` amends it."""
    session, given = current_session(), workflow.config_settings
    if not workflow.is_main_process:
        return
    with _plainly():
        settings: dict[str, Any] = {}
        for file in given.configfiles or [CONFIG]:
            update_config(settings, read_config(Path(file)))
        update_config(settings, dict(given.config))
        session.open(settings)


def inputs(wildcards: Any) -> dict[str, list[str]]:
    """All are ancient: fingerprints decide what is stale, never dates.

    A finished job does not wait for an input that has yet to be made again.
    """
    session = current_session()
    finished = wildcards.key in session.finished
    return {
        name: [ancient(path) for path in paths if not finished or Path(path).exists()]
        for name, paths in session.job(wildcards.key).inputs.items()
    }


def memory(wildcards: Any, attempt: int) -> int:
    return int(current_session().job(wildcards.key).megabytes * 2 ** (attempt - 1))


def priority(wildcards: Any) -> float:
    return current_session().job(wildcards.key).priority


def everything_for(goal: str) -> Callable[[Any], list[str]]:
    def manifests(_: Any) -> list[str]:
        session = current_session()
        with _plainly():
            return [str(session.job(job.key).folder / MANIFEST) for job in session.goal(goal)]

    return manifests


def execute(wildcards: Any, threads: int) -> None:
    try:
        current_session().execute(wildcards.key, threads)
    except HeldoutError as error:
        raise WorkflowError(str(error)) from None


def publish(goal: str) -> None:
    session = current_session()
    try:
        results.publish(session.goals[goal])
    except OSError as error:
        session.failures["publish"] = explain_os_error(error)
        raise WorkflowError(str(error)) from None


def show_selection() -> None:
    print(selection_text(current_session().goal("explore")))


def close_study() -> None:
    """Snakemake leaves its scheduler's timer running, which would hold up the exit by a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
