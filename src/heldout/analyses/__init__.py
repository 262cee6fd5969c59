"""Beyond one split: simulation before a study, stress tests after it, and replication.

Each analysis is a folder. Its `__init__` holds the options and imports no numerical library, so
that a config can be checked quickly; `compute` makes the findings, and `figures` shows them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from heldout.analyses.findings import Context, Findings, Record
from heldout.config import Config
from heldout.config.analyses import AnalysisOptions
from heldout.display.blocks import Block

if TYPE_CHECKING:
    from heldout.protocol.algorithms import Candidates
    from heldout.protocol.partition import Development

__all__ = ["Analysis", "AnalysisOptions", "Context", "Findings"]

MOST_BATCHES = 200
# Work is counted in searches of one quick algorithm on one split, each some tens of milliseconds.
WORK_PER_BATCH = 200
QUICK = {"knn", "lasso", "logistic", "ridge", "tree", "spline", "ensemble"}
SLOW_WORK, DEFAULT_SET_WORK = 15, 50


@dataclass(frozen=True)
class Analysis:
    """Something to find out about a study, in numbered tasks that can run side by side.

    Attributes
    ----------
    compute
        From the context and some task numbers, records of plain JSON that each hold their `task`.
    summarise
        From the context and every record, in order of task, the findings.
    blocks
        From the findings and each algorithm's colour, the figures and tables for the report.
    options
        The keys that the config may give it. Their values are `context.options`.
    needs
        How much of the context is filled in: the non-test rows, the selection too, or everything.
    tasks, searches
        From the options and the config, the number of tasks, and the cost of one in searches of
        every algorithm.
    validate
        Raises `HeldoutError`, before anything is fitted, if the analysis cannot serve this study.
    tables, figures
        Glob patterns for the names of its files, so that a run stops early if one is in the way.
    name
        Its key under `analyses`, which the registry fills in.
    """

    compute: Callable[[Context, range], Iterable[Record]]
    summarise: Callable[[Context, list[Record]], Findings]
    blocks: Callable[[Findings, Mapping[str, str]], Sequence[Block]] = lambda *_: ()
    options: type[AnalysisOptions] = AnalysisOptions
    needs: Literal["rows", "selection", "evaluation"] = "rows"
    tasks: Callable[[Any, Config], int] = lambda *_: 1
    searches: Callable[[Any, Config], float] = lambda *_: 1
    validate: Callable[[Context], None] = lambda _: None
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()
    name: str = ""

    def check(self, config: Config, development: Development, candidates: Candidates) -> None:
        self.validate(self._with_options(Context(config, development, candidates)))

    def batches(self, config: Config) -> int:
        options = config.analyses.get(self.name)
        tasks = self.tasks(options, config)
        work = tasks * self.searches(options, config) * _work_of_a_search(config)
        return min(ceil(work / WORK_PER_BATCH) or 1, tasks, MOST_BATCHES)

    def run(self, context: Context, batch: int | None = None) -> list[Record]:
        """The tasks of one batch, or all of them."""
        context = self._with_options(context)
        tasks = range(self.tasks(context.options, context.config))
        if batch is not None:
            tasks = tasks[batch :: self.batches(context.config)]
        return list(self.compute(context, tasks))

    def combine(self, context: Context, records: list[Record]) -> Findings:
        in_order = sorted(records, key=lambda record: record.get("task", 0))
        return replace(self.summarise(self._with_options(context), in_order), name=self.name)

    def complete(self, context: Context) -> Findings:
        return self.combine(context, self.run(context))

    def _with_options(self, context: Context) -> Context:
        return replace(context, options=context.config.analyses.get(self.name))


def in_folder(package: str, **fields: Any) -> Analysis:
    """The analysis whose functions lie in that package's modules `compute` and `figures`."""
    names = ("compute:compute", "compute:summarise", "figures:blocks")
    compute, summarise, blocks = (deferred(f"{package}.{name}") for name in names)
    return replace(Analysis(compute, summarise, blocks), **fields)


def deferred(path: str) -> Callable[..., Any]:
    """The function at `module:name`, imported when it is called."""
    return lambda *arguments: resolve_name(path)(*arguments)


def _work_of_a_search(config: Config) -> int:
    work = sum(1 if name in QUICK else SLOW_WORK for name in config.algorithms) or DEFAULT_SET_WORK
    return work * (1 if config.selection.method == "holdout" else config.selection.fold_count)
