"""The analyses by name, and how each one's work is dealt into batches.

An analysis is the module of its name. It numbers its tasks, and has `run(context, tasks)`, which
yields records that each hold their `task`, `combine(context, records)` and, if a config can be
wrong for it, `check(config, development, roster)`. The modules load on first use, so that planning
a workflow needs no scikit-learn.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from math import ceil
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from heldout.config import Config

if TYPE_CHECKING:
    from heldout.analyses.findings import Context, Findings, Record
    from heldout.protocol.algorithms import Roster
    from heldout.protocol.partition import Development

MOST_BATCHES = 200
# Work is counted in searches of one quick algorithm on one split, each some tens of milliseconds.
WORK_PER_BATCH = 200
QUICK = {"knn", "lasso", "logistic", "ridge", "tree"}
SMALL_ROWS = 500
SLOW_WORK, DEFAULT_SET_WORK = 15, 50


@dataclass(frozen=True)
class Analysis:
    """`tasks` counts the tasks; `searches` is the cost of one, in searches of every algorithm."""

    name: str
    needs: Literal["rows", "selection", "evaluation"]
    tasks: Callable[[Any], int] = lambda config: 1
    searches: Callable[[Any], float] = lambda config: 1

    def check(self, config: Config, development: Development, roster: Roster) -> None:
        if hasattr(self._module, "check"):
            self._module.check(config, development, roster)

    def batches(self, config: Config) -> int:
        tasks = self.tasks(config)
        work = tasks * self.searches(config) * _work_of_a_search(config)
        return min(ceil(work / WORK_PER_BATCH), tasks, MOST_BATCHES)

    def run(self, context: Context, batch: int) -> list[Record]:
        tasks = range(batch, self.tasks(context.config), self.batches(context.config))
        return list(self._module.run(context, tasks))

    def combine(self, context: Context, records: list[Record]) -> Findings:
        findings: Findings = self._module.combine(context, sorted(records, key=lambda r: r["task"]))
        return findings

    def complete(self, context: Context) -> Findings:
        """Every task in this process."""
        tasks = range(self.tasks(context.config))
        return self.combine(context, list(self._module.run(context, tasks)))

    @property
    def _module(self) -> ModuleType:
        return import_module(f"heldout.analyses.{self.name}")


def _work_of_a_search(config: Config) -> int:
    work = sum(1 if name in QUICK else SLOW_WORK for name in config.algorithms) or DEFAULT_SET_WORK
    return work * (1 if config.selection.method == "holdout" else config.selection.folds)


def _searches_of_a_replicate(config: Config) -> float:
    simulation = config.simulation
    outer = 3 * config.selection.folds if config.selection.method == "nested" else 1
    size = max(sum(simulation.sizes) / len(simulation.sizes) / SMALL_ROWS, 1)
    return size * outer * (2 + simulation.no_effect) * max(len(simulation.protocols), 1)


ANALYSES = {
    analysis.name: analysis
    for analysis in (
        Analysis("importance", "selection", lambda c: 8),
        Analysis("learning_curve", "selection", lambda c: 2 * c.analyses.learning_curve.repeats),
        Analysis("permutation", "rows", lambda c: 1 + c.analyses.permutation.repeats),
        Analysis("screen", "rows"),
        Analysis("sensitivity", "evaluation", lambda c: 3 * c.analyses.sensitivity.repeats),
        Analysis("subgroups", "evaluation"),
        Analysis(
            "simulation",
            "rows",
            lambda c: len(c.simulation.sizes) * c.simulation.replicates,
            _searches_of_a_replicate,
        ),
    )
}


def requested(config: Config) -> list[str]:
    return [name for name in ANALYSES if getattr(config.analyses, name) is not None]
