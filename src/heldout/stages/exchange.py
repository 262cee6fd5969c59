"""How a stage reads what its job names, and leaves files for `results/`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from heldout.config import Config, parse_config
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Development
from heldout.protocol.trials import Trial
from heldout.protocol.tuning import Tuned, tune
from heldout.stats.estimates import Estimates
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Target
from heldout.study.codec import load, prepare, typed
from heldout.study.jobs import Job, read_spec
from heldout.study.store import PUBLIC

T = TypeVar("T")
ShardResult: Any = tuple[Trial, ...] | str


def prepare_readers() -> None:
    parse_config({"data": {}})
    prepare(Development, Algorithm, ShardResult, Selection, Estimates, Tuned)


def config_of(job: Job) -> Config:
    """Only the sections that the job's fingerprint covers; the rest are defaults."""
    return parse_config(job.settings["config"])


def metric_of(job: Job) -> Metric:
    return primary_metric(job.settings["metric"], typed(job.settings["target"], Target))


def read_algorithm(job: Job, spec: str) -> Algorithm:
    return typed(read_spec(spec, job.paths), Algorithm)


def read_tuned(
    job: Job, spec: str, files: list[str], development: Development
) -> tuple[Algorithm, Tuned]:
    """From the shards of a sweep, or from an ensemble's one file."""
    algorithm, target = read_algorithm(job, spec), development.table.schema.target
    if algorithm.is_ensemble:
        return algorithm, load(Path(files[0]), Tuned)
    shards = [load(Path(file), ShardResult) for file in files]
    return algorithm, tune(
        algorithm, shards, development, primary_metric(job.settings["metric"], target)
    )


def read(job: Job, name: str, kind: type[T]) -> T:
    return load(Path(job.inputs[name][0]), kind)


def read_all(job: Job, name: str, kind: type[T]) -> list[T]:
    return [load(Path(path), kind) for path in job.inputs.get(name, [])]


def make_public(out: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = out / PUBLIC / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@contextmanager
def running(job: Job, algorithm: str) -> Iterator[None]:
    """Around an algorithm's code. If that ends the process, the job's next attempt raises here."""
    if cause := job.context["crashes"].get(algorithm):
        raise HeldoutError(cause, "")
    job.running.write_bytes(algorithm.encode())
    try:
        yield
    finally:
        job.running.unlink()
