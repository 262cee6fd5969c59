"""Run the study's protocol on many samples from a population whose truth is known."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.analyses.findings import Context, Record, json_number
from heldout.analyses.simulation.sources import Sampler, open_sources, simulated_config
from heldout.config import Config, parse_config
from heldout.data.table import Schema, Table
from heldout.errors import HeldoutError, raise_all
from heldout.protocol.algorithms import resolve_algorithms
from heldout.protocol.evaluation import Run, run_protocol
from heldout.protocol.partition import Development, partition_at
from heldout.seeds import derive_rng, derive_seed
from heldout.stats.estimates import Verdicts
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import BASELINE
from heldout.stats.verdicts import conclude

OWN_PROTOCOL = "study"
# The fresh sample is this many times the test rows, so its own error adds 2% to theirs.
FRESH_PER_TEST_ROW = 25
FRESH_ROWS, FRESH_CELLS = (2000, 100_000), 20_000_000


def validate(context: Context) -> None:
    """Every protocol must be able to start on a sample of the largest size."""
    config = context.config
    protocols, sources = _prepare(config, context.development)
    table = sources["effect"](simulated_config(config).data.rows, derive_rng(config.seed, "check"))
    errors = []
    for protocol in protocols.values():
        try:
            primary_metric(protocol.selection.metric, table.schema.target)
            resolve_algorithms(protocol, partition_at(table, protocol, 0).development)
        except HeldoutError as error:
            errors += [
                HeldoutError(f"In the simulation: {e.problem}", e.remedy) for e in error.causes
            ]
    raise_all(errors)


def compute(context: Context, tasks: range) -> Iterator[Record]:
    """A task is one replicate at one size. Every protocol meets the same samples."""
    config = context.config
    protocols, sources = _prepare(config, context.development)
    for task in tasks:
        # Sizes change slowest, so that every batch gets its share of the large ones.
        size, replicate = divmod(task, config.simulation.replicates)
        n = config.simulation.sizes[size]
        for scenario, source in sources.items():
            seed = derive_seed(config.seed, "simulation", scenario, n, replicate)
            table = source(n, derive_rng(seed, "sample"))
            fresh = _fresh(source, table, protocols, seed) if scenario == "effect" else None
            metric = primary_metric(config.selection.metric, table.schema.target)
            for name, protocol in protocols.items():
                yield {
                    "task": task,
                    "protocol": name,
                    "n": n,
                    "scenario": scenario,
                    "metric": metric.label,
                    "higher_is_better": metric.higher_is_better,
                    **_study(table, fresh, protocol.model_copy(update={"seed": seed})),
                }


def _prepare(
    config: Config, development: Development
) -> tuple[dict[str, Config], dict[str, Sampler]]:
    simulated = simulated_config(config)
    changes = config.simulation.protocols
    protocols = {name: _changed(simulated, name) for name in changes} or {OWN_PROTOCOL: simulated}
    # The tables must hold every score column that any protocol names.
    everyone = {f"{k} {n}": a for k, p in protocols.items() for n, a in p.algorithms.items()}
    together = simulated.model_copy(update={"algorithms": everyone})
    return protocols, open_sources(together, development.table)


def _changed(config: Config, name: str) -> Config:
    changes, where = config.simulation.protocols[name], f"simulation.protocols.{name}"
    if changes.selection.get("metric", config.selection.metric) != config.selection.metric:
        raise HeldoutError(
            f"Config `{where}` changes the metric, so its scores could not be compared.",
            "Set `selection.metric` once, for the whole study.",
        )
    settings = {
        "data": {"generator": config.data.generator},
        "partition": config.partition.model_dump() | changes.partition,
        "selection": config.selection.model_dump() | changes.selection,
    }
    try:
        parsed = parse_config(settings)
    except HeldoutError as error:
        raise_all([HeldoutError(f"In `{where}`: {e.problem}", e.remedy) for e in error.causes])
    update = {"partition": parsed.partition, "selection": parsed.selection}
    return config.model_copy(
        update=update | {"algorithms": changes.algorithms or config.algorithms}
    )


def _fresh(source: Sampler, table: Table, protocols: dict[str, Config], seed: int) -> Table:
    """A large sample for true scores. Each replicate has its own, so their errors average out."""
    tested = max(
        1 if p.selection.method == "nested" else p.partition.test for p in protocols.values()
    )
    least, most = FRESH_ROWS
    rows = min(FRESH_PER_TEST_ROW * tested * len(table), most, FRESH_CELLS / table.x.shape[1])
    return source(max(int(rows), least), derive_rng(seed, "fresh"))


def _study(table: Table, fresh: Table | None, config: Config) -> Record:
    try:
        done = run_protocol(table, config, only_primary=True)
        verdicts = conclude(
            done.estimates, done.selection.chosen, table.schema.target, config.inference
        )
        truths = {} if fresh is None else _against_truth(done, verdicts, fresh)
    except HeldoutError as error:
        return {"failure": error.problem, "found": False}
    return {"found": bool(verdicts.headline.significant), "chosen": done.selection.chosen, **truths}


def _against_truth(done: Run, verdicts: Verdicts, fresh: Table) -> dict[str, Any]:
    """What the study reported, beside what its models really score. Optimism is positive."""
    estimates, chosen, best_on_test = done.estimates, done.selection.chosen, verdicts.best_on_test
    metric = primary_metric(estimates.metric, fresh.schema.target)
    sign = 1 if metric.higher_is_better else -1
    schema = done.partition.development.table.schema
    fresh = _with_features_of(fresh, schema)
    true = {name: metric.score(fresh.y, m.predict(fresh)) for name, m in done.models.items()}
    best = np.fmax.reduce([sign * score for score in true.values()])
    sweep, headline = done.selection.sweeps[chosen], estimates.headline
    on_holdout = None if sweep.best is None else sweep.candidates[sweep.best].score
    on_test = estimates.scores[best_on_test][metric.name].value

    def optimism(reported: float | None, name: str) -> float | None:
        return None if reported is None else json_number(sign * (reported - true.get(name, np.nan)))

    low = -np.inf if headline.low is None else headline.low
    high = np.inf if headline.high is None else headline.high
    bounded = headline.low is not None or headline.high is not None
    return {
        "true_score": json_number(true[chosen]),
        "baseline_score": json_number(true.get(BASELINE)),
        "test_score": headline.value,
        # A study that gives no interval has not covered the truth.
        "coverage": bool(bounded and low <= true[chosen] <= high),
        "width": json_number(high - low),
        "holdout_optimism": optimism(on_holdout, chosen),
        "test_optimism": optimism(headline.value, chosen),
        "best_on_test_optimism": optimism(on_test, best_on_test),
        "best_chosen": bool(sign * true[chosen] >= best),
        "regret": json_number(best - sign * true[chosen]),
    }


def _with_features_of(table: Table, schema: Schema) -> Table:
    """A small sample may have lost columns that happened to be constant in it."""
    if len(schema.features) == len(table.schema.features):
        return table
    kept = {feature.name for feature in schema.features}
    columns = [feature.name in kept for feature in table.schema.features]
    return replace(table, schema=schema, x=table.x[:, columns])
