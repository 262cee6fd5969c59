"""Choose, fit, and only then score on the test rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from errno import EDQUOT, EIO, ENOSPC
from typing import Protocol

from heldout.config import Config
from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.protocol.algorithms import Candidates, resolve_algorithms
from heldout.protocol.choices import Selection, Sweep
from heldout.protocol.model import FittedModel, refit
from heldout.protocol.partition import Development, Partition, partition
from heldout.protocol.selection import rank, select
from heldout.protocol.steps import Branch, Steps
from heldout.protocol.sweep import Shard, refuse_unscorable, sweep
from heldout.protocol.trials import Trial
from heldout.stats.estimates import Estimates
from heldout.stats.inference import estimate
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Evaluation, Predictions

Failures = dict[str, str]  # the cause, by algorithm
Origin = tuple[int, int, int]  # an Evaluation's fitted_rows, repeat and drawn_from


class Predictor(Protocol):
    def predict(self, table: Table) -> Predictions: ...


@contextmanager
def failing_alone(name: str, failures: Failures, where: str) -> Iterator[None]:
    """Note what an algorithm's code raises, unless the fault is the machine's."""
    try:
        yield
    except SystemExit as error:
        failures[name] = f"{where}: {_exited(error)}"
    except HeldoutError as error:
        failures[name] = f"{where}: {error.problem}"
    except Exception as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", 0) in (ENOSPC, EDQUOT, EIO):
            raise
        failures[name] = f"{where}: {type(error).__name__}: {error}"


def _exited(error: SystemExit) -> str:
    return f"it exited with sys.exit({error.code!r})"


def try_sweep(
    algorithm: Algorithm, development: Development, metric: Metric, shard: Shard | None = None
) -> tuple[Trial, ...] | str:
    """The trials, or why there are none."""
    try:
        return sweep(algorithm, development, metric, shard)
    except SystemExit as error:
        return _exited(error)


def rank_shards(
    algorithm: Algorithm, shards: Sequence[tuple[Trial, ...] | str], metric: Metric
) -> Sweep:
    """A shard without trials fails every setting, since they no longer have the same splits."""
    trials: list[Trial] = []
    for shard in shards:
        if isinstance(shard, str):
            trials = [Trial(index, 0, 1.0, None, shard) for index in range(len(algorithm.settings))]
            break
        trials += shard
    return rank(algorithm, trials, metric)


def select_working(sweeps: Sequence[Sweep], failures: Failures, metric: Metric) -> Selection:
    """Choose by the sweeps' scores alone, among the algorithms that have not failed since."""
    return select(
        [
            replace(found, best=None, failures={failures[found.algorithm]: 1} | found.failures)
            if found.algorithm in failures
            else found
            for found in sweeps
        ],
        metric,
    )


def working_candidates(candidates: Candidates, selection: Selection) -> Candidates:
    """For the analyses, which an algorithm that crashed once would crash again."""
    working = {
        n: a for n, a in candidates.algorithms.items() if selection.sweeps[n].best is not None
    }
    return replace(candidates, algorithms=working)


def choose(development: Development, candidates: Candidates, metric: Metric) -> Selection:
    refuse_unscorable(development, metric)
    algorithms = candidates.algorithms.values()
    return select([rank(a, sweep(a, development, metric), metric) for a in algorithms], metric)


def evaluate(
    models: Mapping[str, Predictor], chosen: str, test: Table, fitted_rows: int
) -> Evaluation:
    predictions = {name: model.predict(test) for name, model in models.items()}
    return _evaluation(predictions, chosen, test, (fitted_rows, 0, 0))


def evaluate_branches(
    branches: Sequence[tuple[Table, Selection, Mapping[str, Predictor], Origin]], metric: Metric
) -> tuple[Selection, tuple[Evaluation, ...]]:
    """Predict each partition's test rows. Gives the first one's selection, less what failed."""
    failures: Failures = {}
    predicted: list[dict[str, Predictions]] = [{} for _ in branches]
    for (test, _, models, _), predictions in zip(branches, predicted, strict=True):
        for name in models if len(test) else ():
            with failing_alone(name, failures, "on the test rows"):
                predictions[name] = models[name].predict(test)
    selections = [select_working([*s.sweeps.values()], failures, metric) for _, s, *_ in branches]
    return selections[0], tuple(
        _evaluation({n: p for n, p in found.items() if n not in failures}, s.chosen, test, origin)
        for (test, _, _, origin), s, found in zip(branches, selections, predicted, strict=True)
        if len(test)
    )


def _evaluation(
    predictions: dict[str, Predictions], chosen: str, test: Table, origin: Origin
) -> Evaluation:
    fitted, repeat, drawn_from = origin
    return Evaluation(
        test.y, test.units, test.row, predictions, chosen, fitted, repeat, test.extra, drawn_from
    )


def origin_of(parts: Partition) -> Origin:
    return len(parts.development.refit), parts.repeat, parts.drawn_from


@dataclass(frozen=True)
class Run:
    """One pass through the protocol, with the partition and models that the study keeps."""

    partition: Partition
    candidates: Candidates
    selection: Selection
    models: dict[str, FittedModel]
    evaluations: tuple[Evaluation, ...]
    estimates: Estimates


class InMemory(Steps[Run]):
    """Takes each step at once. Only `compare` has checks to make."""

    def __init__(self, table: Table, config: Config, only_primary: bool = False) -> None:
        self.config, self.only_primary, self.target = config, only_primary, table.schema.target
        self.metric = primary_metric(config.selection.metric, self.target)
        self.partitions = partition(table, config)
        self.count = len(self.partitions)
        self.candidates = resolve_algorithms(config, self.partitions[0].development)

    def partition(self, index: int) -> Partition:
        refuse_unscorable(self.partitions[index].development, self.metric)
        return self.partitions[index]

    def check(self, parts: Partition) -> object:
        return None

    def sweep(self, parts: Partition, algorithm: Algorithm) -> Sweep:
        trials = try_sweep(algorithm, parts.development, self.metric)
        return rank_shards(algorithm, [trials], self.metric)

    def refit(self, parts: Partition, algorithm: Algorithm, found: Sweep) -> FittedModel | Failures:
        failures: Failures = {}
        if found.best is not None:
            with failing_alone(algorithm.name, failures, "in the final fit"):
                return refit(algorithm, found.candidates[found.best].params, parts.development)
        return failures

    def select(
        self, parts: Partition, sweeps: dict[str, Sweep], models: dict[str, FittedModel | Failures]
    ) -> Selection:
        failures = {n: c for m in models.values() if isinstance(m, dict) for n, c in m.items()}
        return select_working([*sweeps.values()], failures, self.metric)

    def evaluate(
        self, branches: list[Branch], checks: object
    ) -> tuple[Selection, tuple[Evaluation, ...]]:
        return evaluate_branches(
            [(b.parts.test, b.selection, _fitted(b), origin_of(b.parts)) for b in branches],
            self.metric,
        )

    def bootstrap(self, kept: Branch, evaluated: tuple[Selection, tuple[Evaluation, ...]]) -> Run:
        selection, evaluations = evaluated
        estimates = estimate(
            evaluations,
            selection.chosen,
            self.target,
            self.metric.name,
            self.config.inference,
            self.config.seed,
            only_primary=self.only_primary,
        )
        models = {n: m for n, m in _fitted(kept).items() if selection.sweeps[n].best is not None}
        return Run(kept.parts, self.candidates, selection, models, evaluations, estimates)


def _fitted(branch: Branch) -> dict[str, FittedModel]:
    return {name: model for name, model in branch.models.items() if not isinstance(model, dict)}


def run_protocol(table: Table, config: Config, only_primary: bool = False) -> Run:
    return InMemory(table, config, only_primary).follow()
