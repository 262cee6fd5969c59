"""From a sweep's trials to its best setting, with what that predicted for rows held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from heldout.errors import HeldoutError
from heldout.learners.adjustment import Adjustment, recalibration, suited_cuts
from heldout.learners.algorithm import Algorithm, Policy, Setting
from heldout.protocol.choices import Sweep
from heldout.protocol.fold import Fold
from heldout.protocol.partition import Development
from heldout.protocol.selection import rank
from heldout.protocol.trials import Trial
from heldout.stats.arrays import Array
from heldout.stats.metrics import Metric
from heldout.stats.predictions import Predictions, Target, joined


@dataclass(frozen=True)
class Tuned:
    """`held_out` has the best setting's raw predictions for `Development.scored`, if kept."""

    sweep: Sweep
    held_out: Predictions | None = None


def tune(
    algorithm: Algorithm,
    shards: Sequence[tuple[Trial, ...] | str],
    development: Development,
    metric: Metric,
) -> Tuned:
    """A shard without trials fails every setting, since they no longer have the same splits."""
    trials: list[Trial] = []
    for shard in shards:
        if isinstance(shard, str):
            trials = [Trial(index, 0, 1.0, None, shard) for index in range(len(algorithm.settings))]
            break
        trials += shard
    found = rank(algorithm, trials, metric)
    best = sorted((t for t in trials if t.setting == found.best), key=lambda trial: trial.split)
    kept = [trial.predictions for trial in best if trial.predictions is not None]
    if len(kept) < len(development.splits):
        return Tuned(found)
    held_out, table = joined(kept), development.table
    y, target = table.y[development.scored], table.schema.target
    adjustment = fit_adjustment(algorithm.policy, target, y, held_out)
    return Tuned(replace(found, adjustment=adjustment), held_out)


def fit_adjustment(policy: Policy, target: Target, y: Array, held_out: Predictions) -> Adjustment:
    if not held_out.probabilistic:
        return Adjustment()
    exclusive = target.is_multiclass
    found = recalibration(y, held_out, exclusive) if policy.recalibrates else Adjustment(exclusive)
    p = np.asarray(found.apply(held_out).scores)
    return replace(found, cuts=suited_cuts(policy.suits, y, p, exclusive))


def predict_held_out(
    algorithm: Algorithm, setting: Setting, development: Development
) -> Predictions:
    """The same by new fits, for a sweep that was too large to keep its predictions."""
    table, parts = development.table, []
    for split in development.splits:
        fold = Fold(algorithm, table.take(split.fit), table.take(split.score))
        [result] = fold.predict([setting], "scores")
        if result.predictions is None:
            raise HeldoutError(
                f"{algorithm.name} failed in a fold. {result.failure}",
                f"Change the parameters of `algorithms.{algorithm.name}`.",
            )
        parts.append(result.predictions)
    return joined(parts)


def settled(algorithm: Algorithm, found: Sweep) -> Algorithm:
    """With all that its sweep learned besides the setting."""
    return replace(algorithm, adjustment=found.adjustment, members=found.members)
