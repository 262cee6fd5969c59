"""The study's search, run again on other labels, rows or seeds. It never meets a test row."""

from dataclasses import replace

import numpy as np

from heldout.analyses.findings import Context, Record
from heldout.errors import HeldoutError
from heldout.protocol.algorithms import Candidates
from heldout.protocol.choices import Candidate, Selection
from heldout.protocol.evaluation import choose
from heldout.protocol.partition import Development
from heldout.protocol.splits import folds, hold_out
from heldout.seeds import derive_seed
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import BASELINE


def metric_of(context: Context) -> Metric:
    return primary_metric(context.config.selection.metric, context.development.table.schema.target)


def best_candidates(selection: Selection | None) -> dict[str, Candidate]:
    """Each algorithm's best setting, without the baseline."""
    assert selection is not None
    return {
        name: sweep.candidates[sweep.best]
        for name, sweep in selection.sweeps.items()
        if sweep.best is not None and name != BASELINE
    }


def search(development: Development, candidates: Candidates, metric: Metric) -> Record:
    """What a search chooses, or why it could not."""
    try:
        selection = choose(development, candidates, metric)
    except HeldoutError as error:
        return {"failure": error.problem, "chosen": None, "score": None, "algorithms": {}}
    best = best_candidates(selection)
    return {
        "chosen": selection.chosen,
        "score": best[selection.chosen].score,
        "baseline": selection.sweeps[BASELINE].candidates[0].score,
        "algorithms": {name: {"params": c.params, "score": c.score} for name, c in best.items()},
    }


def splits_are_drawn(development: Development) -> bool:
    """Time or the user's own column fixes the splits; otherwise they are drawn at random."""
    table = development.table
    given = table.part is not None and len(development.splits) == 1 and np.ptp(table.part) > 0
    return table.units.time is None and not given


def redivided(development: Development, seed: int) -> Development:
    """The same rows, divided again into splits of the same kind and size."""
    table, count = development.table, development.folds
    if development.is_holdout:
        split = hold_out(table, len(development.splits[0].score) / len(table), seed)
        return Development(table, (split,), split.fit)
    repeats = range(len(development.splits) // count)
    splits = [split for r in repeats for split in folds(table, count, derive_seed(seed, r))]
    return replace(development, splits=tuple(splits))


def where_scored(development: Development) -> str:
    return "holdout" if development.is_holdout else "cross-validated"
