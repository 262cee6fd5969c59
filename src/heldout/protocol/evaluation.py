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
from heldout.protocol.ensemble import members_of, weigh
from heldout.protocol.model import FittedModel, refit
from heldout.protocol.partition import Development, Partition, partition
from heldout.protocol.selection import select
from heldout.protocol.steps import Branch, Steps
from heldout.protocol.sweep import Shard, refuse_unscorable, sweep
from heldout.protocol.trials import Trial
from heldout.protocol.tuning import Tuned, settled, tune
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


def try_weigh(
    ensemble: Algorithm,
    members: Sequence[tuple[Algorithm, Tuned]],
    development: Development,
    metric: Metric,
) -> Tuned:
    failures: Failures = {}
    with failing_alone(ensemble.name, failures, "in weighting its members"):
        return weigh(ensemble, members, development, metric)
    return tune(ensemble, [failures[ensemble.name]], development, metric)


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
        name: settled(algorithm, selection.sweeps[name])
        for name, algorithm in candidates.algorithms.items()
        if selection.sweeps[name].best is not None
    }
    return replace(candidates, algorithms=working)


def choose(development: Development, candidates: Candidates, metric: Metric) -> Selection:
    refuse_unscorable(development, metric)
    algorithms, tuned = candidates.algorithms, dict[str, Tuned]()
    for name, a in sorted(algorithms.items(), key=lambda item: item[1].is_ensemble):
        if a.is_ensemble:
            members = [(member, tuned[member.name]) for member in members_of(a, algorithms)]
            tuned[name] = try_weigh(a, members, development, metric)
        else:
            tuned[name] = tune(a, [sweep(a, development, metric)], development, metric)
    return select([tuned[name].sweep for name in algorithms], metric)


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
    """One pass through the protocol, with the partition and models that the study keeps.

    `held_out` has the chosen model's predictions from its sweep, if they were kept.
    """

    partition: Partition
    candidates: Candidates
    selection: Selection
    models: dict[str, FittedModel]
    evaluations: tuple[Evaluation, ...]
    estimates: Estimates
    held_out: Predictions | None


class InMemory(Steps[Run]):
    """Takes each step at once. Only `compare` has checks to make."""

    def __init__(self, table: Table, config: Config, only_primary: bool = False) -> None:
        self.config, self.only_primary, self.target = config, only_primary, table.schema.target
        self.metric = primary_metric(config.selection.metric, self.target)
        self.partitions = partition(table, config)
        self._held_out: dict[str, Predictions | None] = {}
        self.count = len(self.partitions)
        self.candidates = resolve_algorithms(config, self.partitions[0].development)

    def partition(self, index: int) -> Partition:
        refuse_unscorable(self.partitions[index].development, self.metric)
        return self.partitions[index]

    def check(self, parts: Partition) -> object:
        return None

    def sweep(self, parts: Partition, algorithm: Algorithm) -> Tuned:
        trials = try_sweep(algorithm, parts.development, self.metric)
        return tune(algorithm, [trials], parts.development, self.metric)

    def refit(self, parts: Partition, algorithm: Algorithm, found: Tuned) -> FittedModel | Failures:
        return self.assemble(parts, algorithm, found, {})

    def weigh(
        self, parts: Partition, ensemble: Algorithm, members: list[tuple[Algorithm, Tuned]]
    ) -> Tuned:
        return try_weigh(ensemble, members, parts.development, self.metric)

    def assemble(
        self,
        parts: Partition,
        ensemble: Algorithm,
        found: Tuned,
        members: dict[str, FittedModel | Failures],
    ) -> FittedModel | Failures:
        failures, swept = Failures(), found.sweep
        if swept.best is not None:
            with failing_alone(ensemble.name, failures, "in the final fit"):
                params = swept.candidates[swept.best].params
                return refit(settled(ensemble, swept), params, parts.development, _fitted(members))
        return failures

    def select(
        self, parts: Partition, sweeps: dict[str, Tuned], models: dict[str, FittedModel | Failures]
    ) -> Selection:
        self._held_out = self._held_out or {name: t.held_out for name, t in sweeps.items()}
        failures = {n: c for m in models.values() if isinstance(m, dict) for n, c in m.items()}
        return select_working([tuned.sweep for tuned in sweeps.values()], failures, self.metric)

    def evaluate(
        self, branches: list[Branch], checks: object
    ) -> tuple[Selection, tuple[Evaluation, ...]]:
        return evaluate_branches(
            [(b.parts.test, b.selection, _fitted(b.models), origin_of(b.parts)) for b in branches],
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
        models = {
            n: m for n, m in _fitted(kept.models).items() if selection.sweeps[n].best is not None
        }
        held_out = self._held_out[selection.chosen]
        return Run(kept.parts, self.candidates, selection, models, evaluations, estimates, held_out)


def _fitted(models: Mapping[str, FittedModel | Failures]) -> dict[str, FittedModel]:
    return {name: model for name, model in models.items() if not isinstance(model, dict)}


def run_protocol(table: Table, config: Config, only_primary: bool = False) -> Run:
    return InMemory(table, config, only_primary).follow()
