"""Choose, fit, and only then score on the test rows."""

from dataclasses import dataclass

from heldout.config import Config
from heldout.data.table import Table
from heldout.protocol.algorithms import Roster, resolve_algorithms
from heldout.protocol.choices import Selection
from heldout.protocol.model import Model, refit
from heldout.protocol.partition import Development, Partition, partition
from heldout.protocol.selection import rank, select
from heldout.protocol.sweep import refuse_unscorable, sweep
from heldout.stats.estimates import Estimates
from heldout.stats.inference import estimate
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Evaluation


@dataclass(frozen=True)
class Run:
    """One pass through the protocol, with the partition and models that the study keeps."""

    partition: Partition
    roster: Roster
    selection: Selection
    models: dict[str, Model]
    evaluations: tuple[Evaluation, ...]
    estimates: Estimates


def choose(development: Development, roster: Roster, metric: Metric) -> Selection:
    refuse_unscorable(development, metric)
    algorithms = roster.algorithms.values()
    return select([rank(a, sweep(a, development, metric), metric) for a in algorithms], metric)


def fit_best(development: Development, roster: Roster, selection: Selection) -> dict[str, Model]:
    return {
        name: refit(roster.algorithms[name], found.candidates[found.best].params, development)
        for name, found in selection.sweeps.items()
        if found.best is not None
    }


def evaluate(
    models: dict[str, Model],
    chosen: str,
    test: Table,
    fitted_rows: int,
    repeat: int = 0,
    drawn_from: int = 0,
) -> Evaluation:
    predictions = {name: model.predict(test) for name, model in models.items()}
    return Evaluation(
        test.y,
        test.units,
        test.row,
        predictions,
        chosen,
        fitted_rows,
        repeat,
        test.extra,
        drawn_from,
    )


def run_protocol(table: Table, config: Config, only_primary: bool = False) -> Run:
    """The steps that the workflow's rules take one by one, in memory."""
    target = table.schema.target
    metric = primary_metric(config.selection.metric, target)
    partitions = partition(table, config)
    roster = resolve_algorithms(config, partitions[0].development)
    kept, evaluations = None, []
    for parts in partitions:
        selection = choose(parts.development, roster, metric)
        models = fit_best(parts.development, roster, selection)
        kept = kept or (selection, models)
        if len(parts.test):
            origin = len(parts.development.refit), parts.repeat, parts.drawn_from
            evaluations.append(evaluate(models, selection.chosen, parts.test, *origin))
    assert kept is not None
    selection, models = kept
    estimates = estimate(
        evaluations,
        selection.chosen,
        target,
        metric.name,
        config.inference,
        config.seed,
        only_primary=only_primary,
    )
    return Run(partitions[0], roster, selection, models, tuple(evaluations), estimates)
