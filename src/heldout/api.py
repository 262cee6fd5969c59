"""The whole protocol in memory, for notebooks and scripts."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd
from threadpoolctl import ThreadpoolController

from heldout.analyses.findings import Context, Findings
from heldout.analyses.registry import ANALYSES, requested
from heldout.config import Config, parse_config
from heldout.data.checks import Check, refuse_grave
from heldout.data.collect import collect
from heldout.protocol.evaluation import InMemory, working_candidates
from heldout.protocol.outcome import Outcome, check_parts, describe_parts
from heldout.protocol.partition import Partition
from heldout.protocol.selection import selection_checks
from heldout.result import Result
from heldout.stats.verdicts import conclude


class CheckedInMemory(InMemory):
    def check(self, parts: Partition) -> tuple[Check, ...]:
        self.checks = check_parts(parts.development, parts.assignment, self.config)
        refuse_grave(self.checks)
        return self.checks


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
    steps = CheckedInMemory(table, config)
    run = steps.follow()
    development, assignment = run.partition.development, run.partition.assignment
    outcome = Outcome(
        config=config,
        development=development,
        assignment=assignment,
        characteristics=describe_parts(table, run.partition),
        checks=steps.checks + selection_checks(run.selection),
        left_out=run.candidates.left_out,
        selection=run.selection,
        evaluations=run.evaluations,
        estimates=run.estimates,
        verdicts=conclude(
            run.estimates, run.selection.chosen, table.schema.target, config.inference
        ),
    )
    candidates = working_candidates(run.candidates, run.selection)
    context = Context(
        config, development, candidates, run.selection, run.evaluations, run.estimates
    )
    findings = {name: _analyse(name, context) for name in requested(config)}
    chosen = candidates.algorithms[run.selection.chosen]
    return Result(outcome, run.models, findings, table, chosen, run.held_out, frame)


def _analyse(name: str, context: Context) -> Findings:
    analysis = ANALYSES[name]
    analysis.check(context.config, context.development, context.candidates)
    return analysis.complete(context)


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (loads OpenMP, so that the controller finds it)

    return ThreadpoolController()
