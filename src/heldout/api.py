"""The whole protocol in memory, for notebooks and scripts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
from threadpoolctl import ThreadpoolController

from heldout.analyses.findings import Context, Findings
from heldout.analyses.registry import ANALYSES, requested
from heldout.config import Config, parse_config
from heldout.data.collect import collect, conform
from heldout.protocol.evaluation import run_protocol
from heldout.protocol.model import Model
from heldout.protocol.outcome import Outcome, check_parts, describe_parts
from heldout.protocol.selection import selection_checks
from heldout.protocol.summary import summarise
from heldout.protocol.tables import new_predictions, predictions_table, sweep_table
from heldout.stats.verdicts import conclude


@dataclass(frozen=True, repr=False)
class Result:
    """A finished study. `findings` holds each requested analysis by name."""

    outcome: Outcome
    models: dict[str, Model]
    findings: dict[str, Findings]

    @property
    def summary(self) -> dict[str, Any]:
        """What a study on disk writes to `summary.json`."""
        return summarise(self.outcome)

    @property
    def sweep(self) -> pd.DataFrame:
        return sweep_table(self.outcome.selection)

    @property
    def predictions(self) -> pd.DataFrame:
        target = self.outcome.development.table.schema.target
        return predictions_table(self.outcome.evaluations, target)

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The chosen model's predictions for new rows."""
        development = self.outcome.development
        new = conform(frame, development.table.schema, self.outcome.config, labelled=False)
        with _thread_pools().limit(limits=1):
            return new_predictions(self.models[self.outcome.selection.chosen], development, new)

    def __repr__(self) -> str:
        selection, headline = self.outcome.selection, self.outcome.estimates.headline
        return f"Result(chosen={selection.chosen!r}, {selection.metric}={headline})"


def compare(frame: pd.DataFrame | None, config: Mapping[str, Any]) -> Result:
    """Run a study on `frame`, with a dict shaped like the config but without `data.path`.

    Pass None for `frame` to use the config's own `dataset`, `generator` or `path`. Nothing is
    written, so there is no ledger: each call counts as the first look at its test rows.
    """
    settings = parse_config(config)
    # Sums depend on how they are split over threads, and the workflow's jobs use one.
    with _thread_pools().limit(limits=1):
        return _compare(frame, settings)


def _compare(frame: pd.DataFrame | None, config: Config) -> Result:
    table = collect(config, frame)
    run = run_protocol(table, config)
    development, assignment = run.partition.development, run.partition.assignment
    outcome = Outcome(
        config=config,
        development=development,
        assignment=assignment,
        characteristics=describe_parts(table, run.partition),
        checks=check_parts(development, assignment, config) + selection_checks(run.selection),
        left_out=run.roster.left_out,
        selection=run.selection,
        evaluations=run.evaluations,
        estimates=run.estimates,
        verdicts=conclude(
            run.estimates, run.selection.chosen, table.schema.target, config.inference
        ),
    )
    context = Context(
        config, development, run.roster, run.selection, run.evaluations, run.estimates
    )
    return Result(
        outcome, run.models, {name: _analyse(name, context) for name in requested(config)}
    )


def _analyse(name: str, context: Context) -> Findings:
    analysis = ANALYSES[name]
    analysis.check(context.config, context.development, context.candidates)
    return analysis.complete(context)


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (loads OpenMP, so that the controller finds it)

    return ThreadpoolController()
