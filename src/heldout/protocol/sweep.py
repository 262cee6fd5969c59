"""Score an algorithm's settings on the holdout or in folds, whole or in shards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, product
from math import ceil, isfinite, sqrt

import numpy as np

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.learners.learner import DataShape
from heldout.protocol.costs import megabytes, seconds, shape_of
from heldout.protocol.families import families
from heldout.protocol.fold import Fold
from heldout.protocol.partition import Development
from heldout.protocol.racing import hopeless
from heldout.protocol.selection import rank, ranked
from heldout.protocol.splits import divide
from heldout.protocol.trials import Trial
from heldout.seeds import derive_seed
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Predictions

JOB_SECONDS = 0.04
MAX_SHARDS = 200
# Held-out predictions are kept for sweeps up to this size.
KEPT_SETTINGS, KEPT_CELLS = 200, 30_000_000
HALVING_FACTOR = 3
HALVING_ROWS = 100
HALVING_ROWS_PER_CLASS = 20


@dataclass(frozen=True)
class Shard:
    """A range within the list of (split, family of settings), with rough needs."""

    start: int
    stop: int
    seconds: float
    megabytes: int


def plan_shards(algorithm: Algorithm, development: Development) -> tuple[Shard, ...]:
    """Shards of about equal cost.

    n shards waste n start-ups, and leave a core idle for about half a shard at the end; the sum is
    least at the square root used here. Halving and races need all results between rounds, so
    each is one job.
    """
    shape = shape_of(development)
    groups = [[algorithm.settings[i] for i in family] for family in families(algorithm, shape)]
    costs = np.tile([seconds(algorithm, group, shape) for group in groups], len(development.splits))
    count = min(MAX_SHARDS, ceil(sqrt(costs.sum() / (2 * JOB_SECONDS))))
    if algorithm.search in ("halving", "race") or count < 2:
        edges = [0, len(costs)]
    else:
        shard = ((costs.cumsum() - costs / 2) / costs.sum() * count).astype(int)
        edges = [0, *(np.flatnonzero(np.diff(shard)) + 1).tolist(), len(costs)]
    memory = megabytes(algorithm, shape)
    return tuple(
        Shard(start, stop, round(float(costs[start:stop].sum()), 3), memory)
        for start, stop in pairwise(edges)
    )


def sweep(
    algorithm: Algorithm, development: Development, metric: Metric, shard: Shard | None = None
) -> tuple[Trial, ...]:
    if search := {"halving": _halving, "race": _race}.get(algorithm.search):
        trials = list(search(algorithm, development, metric))
        best = rank(algorithm, trials, metric).best
        return tuple(t if t.setting == best else replace(t, predictions=None) for t in trials)
    tasks = list(_tasks(algorithm, development))
    return tuple(
        _trials(algorithm, development, metric, tasks[shard.start : shard.stop] if shard else tasks)
    )


def _tasks(algorithm: Algorithm, development: Development) -> Iterator[tuple[int, list[int]]]:
    return product(range(len(development.splits)), families(algorithm, shape_of(development)))


def _trials(
    algorithm: Algorithm,
    development: Development,
    metric: Metric,
    tasks: Iterable[tuple[int, list[int]]],
    share: float = 1.0,
) -> Iterator[Trial]:
    table, settings = development.table, len(algorithm.settings)
    cells = settings * table.y[development.scored].size * shape_of(development).outputs
    small, policy = settings <= KEPT_SETTINGS and cells <= KEPT_CELLS, algorithm.policy
    keep = share == 1 and (small or bool(policy.recalibrates or policy.suits or algorithm.by_brier))
    brier = primary_metric("brier", table.schema.target) if algorithm.by_brier else None
    for index, of_split in groupby(tasks, key=lambda task: task[0]):
        split = development.splits[index]
        train = _part_of(table.take(split.fit), share, derive_seed(algorithm.seed, "halving"))
        fold = Fold(algorithm, train, table.take(split.score))
        for _, family in of_split:
            results = fold.predict([algorithm.settings[i] for i in family], metric.needs, keep)
            for setting, result in zip(family, results, strict=True):
                trial = Trial(setting, index, share, None, result.failure, result.warnings)
                trial = replace(trial, predictions=result.raw)
                if brier and (judged := result.predictions) and judged.probabilistic:
                    trial = replace(trial, brier=brier.score(fold.validation.y, judged))
                yield scored(trial, result.predictions, fold.validation, metric)


def scored(
    trial: Trial, predictions: Predictions | None, validation: Table, metric: Metric
) -> Trial:
    if predictions is None:
        return trial
    reason = metric.unavailable(predictions)
    if reason is None:
        if isfinite(score := metric.score(validation.y, predictions)):
            return replace(trial, score=float(score))
        reason = f"{metric.name} is undefined for these predictions"
        if not isfinite(metric.score(validation.y, _perfect(validation))):
            reason = f"{metric.name} is undefined on the rows held out"
            trial = replace(trial, skipped=True)
    other = primary_metric(None, validation.schema.target)
    if other.unavailable(predictions):
        other = primary_metric("accuracy", validation.schema.target)
    stand_in = other.score(validation.y, predictions) * (1 if other.higher_is_better else -1)
    return replace(trial, reason=reason, stand_in=float(stand_in) if isfinite(stand_in) else None)


def refuse_unscorable(development: Development, metric: Metric) -> None:
    """Rows of one class, as a short stretch of time may hold, can rank no model on most metrics."""
    table = development.table
    if any(np.ptp(table.y[split.score]) for split in development.splits):
        return
    held = (table.take(split.score) for split in development.splits)
    if not any(isfinite(metric.score(rows.y, _perfect(rows))) for rows in held):
        where = "the holdout" if len(development.splits) == 1 else "each fold"
        raise HeldoutError(
            f"All rows of {where} have the same target, so {metric.name} cannot rank models.",
            "Hold out more rows, by `partition.holdout` or fewer `selection.folds`; or change "
            "`selection.method` or `selection.metric`.",
        )


def _perfect(table: Table) -> Predictions:
    """If even these have no score, the fault lies with the rows and not with a model."""
    target, y = table.schema.target, table.y
    if not target.is_classification:
        return Predictions(y)
    scores = np.eye(len(target.classes))[y] if target.is_multiclass else y.astype(float)
    return Predictions(y, scores, True)


def _part_of(table: Table, share: float, seed: int) -> Table:
    """Whole units, stratified; in time, the latest rows."""
    if share == 1:
        return table
    rows = np.flatnonzero(divide(table, [1 - share, share], seed) == 1)
    return table.take(rows) if len(rows) else table


def _halving(algorithm: Algorithm, development: Development, metric: Metric) -> Iterator[Trial]:
    """Successive halving (Jamieson and Talwalkar 2016) with rows as the resource.

    Each round keeps the best third and triples the rows. A setting that could not be scored on a
    share of the rows, such as a k above their number, gets the next round's.
    """
    alive: Sequence[int] = range(len(algorithm.settings))
    for share in _shares(len(alive), shape_of(development)):
        remaining = replace(algorithm, settings=tuple(algorithm.settings[i] for i in alive))
        tasks = _tasks(remaining, development)
        by_setting = defaultdict(list)
        for trial in _trials(remaining, development, metric, tasks, share):
            by_setting[alive[trial.setting]].append(replace(trial, setting=alive[trial.setting]))
        order = ranked(algorithm, by_setting, metric)
        dropped = set(order[ceil(len(order) / HALVING_FACTOR) :] if share < 1 else alive)
        yield from (trial for index in sorted(dropped) for trial in by_setting[index])
        alive = [index for index in alive if index not in dropped]


def _race(algorithm: Algorithm, development: Development, metric: Metric) -> Iterator[Trial]:
    """Split by split, without the hopeless settings. In time, the latest and largest go first."""
    count, shape = len(development.splits), shape_of(development)
    alive: dict[int, list[Trial]] = {index: [] for index in range(len(algorithm.settings))}
    for done, split in enumerate(reversed(range(count)), start=1):
        groups = ([i for i in family if i in alive] for family in families(algorithm, shape))
        for trial in _trials(algorithm, development, metric, ((split, g) for g in groups if g)):
            alive[trial.setting].append(trial)
        for index in sorted(hopeless(alive, metric)) if done < count else ():
            yield from (replace(trial, share=done / count) for trial in alive.pop(index))
    yield from (trial for trials in alive.values() for trial in trials)


def _shares(settings: int, shape: DataShape) -> list[float]:
    """As many rounds as leave a few settings for the last and enough rows for the first."""
    fewest = max(HALVING_ROWS, HALVING_ROWS_PER_CLASS * len(shape.target.classes))
    room, shares = min(settings / 2, shape.rows / fewest), [1.0]
    while HALVING_FACTOR ** len(shares) <= room:
        shares.insert(0, HALVING_FACTOR ** -len(shares))
    return shares
