"""Read the data and the config as a run would, fitting nothing, to find mistakes before any job."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from heldout.analyses.registry import ANALYSES, requested
from heldout.analyses.replication import check_independent
from heldout.config import Config
from heldout.data.collect import conform
from heldout.data.table import Table
from heldout.engine.plan import replication_files
from heldout.errors import HeldoutError, raise_all
from heldout.protocol.algorithms import Candidates, resolve_algorithms
from heldout.protocol.partition import Assignment, Partition, partition_at, partition_count
from heldout.protocol.sweep import plan_shards, refuse_unscorable
from heldout.stats.metrics import metrics_for, primary_metric
from heldout.study.layout import StudyPaths

MAX_JOBS = 25_000


@dataclass(frozen=True)
class Preflight:
    partition: Partition
    candidates: Candidates
    metric: str


def preflight(config: Config, table: Table) -> Preflight:
    count = partition_count(table, config)
    _refuse_too_many(count, [1] * (len(config.algorithms) + 1))
    target, parts = table.schema.target, partition_at(table, config, 0)
    errors = _errors_of(
        lambda: refuse_unscorable(
            parts.development, primary_metric(config.selection.metric, target)
        ),
        partial(metrics_for, target, config.inference.metrics),
    )
    try:
        candidates = resolve_algorithms(config, parts.development)
    except HeldoutError as error:
        raise_all([*errors, error])
    shards = [len(plan_shards(a, parts.development)) for a in candidates.algorithms.values()]
    _refuse_too_many(count, shards)
    names = {*requested(config), *({"simulation"} & config.model_fields_set)}
    checks = (
        partial(ANALYSES[n].check, config, parts.development, candidates) for n in sorted(names)
    )
    known = parts.development.table
    replications = (
        partial(_check_joined, file, config, known, parts.assignment)
        for file in replication_files(StudyPaths(config.name))
    )
    raise_all(errors or _errors_of(*checks, *replications))
    metric = config.selection.metric or primary_metric(None, target).name
    return Preflight(parts, candidates, metric)


def _refuse_too_many(partitions: int, shards: list[int]) -> None:
    """Each partition has its own job, a `select`, and each algorithm's shards and `refit`."""
    if (jobs := partitions * (2 + sum(shards) + len(shards))) > MAX_JOBS:
        raise HeldoutError(
            f"The config plans at least {jobs:,} jobs, and the limit is {MAX_JOBS:,}.",
            "Use fewer `selection.folds` or `selection.repeats`, or a smaller search.",
        )


def check_replication(file: Path, config: Config, known: Table, assignment: Assignment) -> None:
    check_independent(conform(file, known.schema, config, labelled=True), assignment, known)


def _check_joined(file: str, config: Config, known: Table, assignment: Assignment) -> None:
    try:
        check_replication(Path(file), config, known, assignment)
    except HeldoutError as error:
        raise HeldoutError(
            f"{file} can no longer replicate this study. {error.problem}",
            "Move it out of that folder, or correct it.",
        ) from None


def _errors_of(*steps: Callable[[], object]) -> list[HeldoutError]:
    errors = []
    for step in steps:
        try:
            step()
        except HeldoutError as error:
            errors.append(error)
    return errors
