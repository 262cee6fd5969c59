"""The `ensemble`: a weighted average of the other algorithms' best settings.

Its weights come from the sweeps' held-out predictions, so it needs no fits of its own. Scored on
the rows that gave the weights it would look too good, so each fold is scored with weights from
the other folds alone; in time, from the earlier ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from heldout.data.table import Table
from heldout.learners.adjustment import Adjustment, recalibration
from heldout.learners.algorithm import Algorithm
from heldout.learners.outputs import OutputFormat
from heldout.protocol.fitting.average import averaged_part, weighted_average
from heldout.protocol.fitting.decisions import fit_decision_rule
from heldout.protocol.partition import Development
from heldout.protocol.splits import divide
from heldout.protocol.sweep import scored
from heldout.protocol.trials import Trial
from heldout.protocol.tuning import Tuned, fit_adjustment, predict_held_out, tune
from heldout.stats.arrays import Array
from heldout.stats.metrics import Metric
from heldout.stats.predictions import Predictions, Target, joined, rows_of

ROUNDS = 20
SHRINKAGE = 2
HOLDOUT_PIECES = 5


@dataclass(frozen=True)
class Weighting:
    """For each member, the adjustment that gives its probabilities, and its weight."""

    adjustments: tuple[Adjustment, ...]
    weights: tuple[float, ...]

    def average(self, parts: Sequence[Predictions], rows: Array, target: Target) -> Predictions:
        pairs = zip(self.adjustments, parts, strict=True)
        adjusted = [adjustment.apply(rows_of(part, rows)) for adjustment, part in pairs]
        return weighted_average(adjusted, self.weights, OutputFormat.of(target))


def weigh(
    ensemble: Algorithm,
    others: Sequence[tuple[Algorithm, Tuned]],
    development: Development,
    metric: Metric,
) -> Tuned:
    members, parts = _usable(others, development)
    if len(members) < 2:
        cause = "fewer than two of its members gave predictions to average"
        return tune(ensemble, [cause], development, metric)
    table, target = development.table, development.table.schema.target
    y = table.y[development.scored]
    raw, decided = _cross_fitted(ensemble, parts, development)
    trials, start = [], 0
    for index, split in enumerate(development.splits):
        rows = slice(start, start := start + len(split.score))
        trial = Trial(0, index, 1.0, None, predictions=rows_of(raw, rows))
        trials.append(scored(trial, rows_of(decided, rows), table.take(split.score), metric))
    whole = fit_weighting(y, parts, target)
    used = sorted(np.flatnonzero(whole.weights), key=lambda k: -whole.weights[k])
    setting = {members[k].name: whole.weights[k] for k in used}
    tuned = tune(replace(ensemble, settings=(setting,)), [tuple(trials)], development, metric)
    chosen = tuple(replace(members[k], adjustment=whole.adjustments[k]) for k in used)
    return replace(tuned, sweep=replace(tuned.sweep, members=chosen))


def members_of(ensemble: Algorithm, algorithms: Mapping[str, Algorithm]) -> list[Algorithm]:
    return [algorithms[name] for name in ensemble.params["members"] if name in algorithms]


def _usable(
    others: Sequence[tuple[Algorithm, Tuned]], development: Development
) -> tuple[list[Algorithm], list[Predictions]]:
    """Each algorithm with only its best setting, unless it failed or gives only labels."""
    members, parts = [], []
    for algorithm, tuned in others:
        if tuned.sweep.best is None:
            continue
        setting = tuned.sweep.candidates[tuned.sweep.best].params
        held_out = tuned.held_out or predict_held_out(algorithm, setting, development)
        if held_out.scores is not None or development.table.schema.target.is_regression:
            members.append(replace(algorithm, settings=(setting,)))
            parts.append(held_out)
    return members, parts


def fit_weighting(y: Array, parts: Sequence[Predictions], target: Target) -> Weighting:
    """Forward selection with replacement (Caruana et al. 2004), by squared error.

    A ridge penalty, of the order of that error's own noise, spreads the weight when rows are few.
    """
    exclusive = target.is_multiclass
    if not len(y):
        plain = Adjustment(exclusive, (1.0,), (0.0,))
        adjustments = tuple(Adjustment() if part.probabilistic else plain for part in parts)
        return Weighting(adjustments, (1 / len(parts),) * len(parts))
    adjustments = tuple(
        recalibration(y, part, exclusive) if target.is_classification else Adjustment()
        for part in parts
    )
    truth = np.eye(len(target.classes))[y] if exclusive else y
    pairs = zip(adjustments, parts, strict=True)
    errors = np.array([(averaged_part(a.apply(part)) - truth).ravel() for a, part in pairs])
    products, counts = errors @ errors.T, np.zeros(len(parts))
    penalty = SHRINKAGE * products.diagonal().min() / np.sqrt(errors.shape[1])
    products += penalty * np.eye(len(parts))
    for _ in range(ROUNDS):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
    return Weighting(adjustments, tuple((counts / ROUNDS).tolist()))


def _cross_fitted(
    ensemble: Algorithm, parts: Sequence[Predictions], development: Development
) -> tuple[Predictions, Predictions]:
    """Each held-out row's average, and its decision, with nothing learned from that row's unit."""
    table, target = development.table, development.table.schema.target
    y, raws, decisions, places = table.y[development.scored], [], [], []
    for piece, others in _pieces(development, ensemble.seed):
        weighting = fit_weighting(y[others], [rows_of(part, others) for part in parts], target)
        raw, known = (weighting.average(parts, rows, target) for rows in (piece, others))
        policy = ensemble.policy if len(others) else ensemble.policy.without_learning()
        adjustment = fit_adjustment(policy, target, y[others], known)
        seen = y[others], known
        rule = fit_decision_rule(policy, target, raw, lambda seen=seen: seen, adjustment)  # type: ignore[misc]
        raws.append(raw)
        decisions.append(rule.apply(raw))
        places.append(piece)
    order = np.concatenate(places).argsort()
    return rows_of(joined(raws), order), rows_of(joined(decisions), order)


def _pieces(development: Development, seed: int) -> Iterator[tuple[Array, Array]]:
    """Positions in `Development.scored`: a fold or part of the holdout, and what may inform it."""
    rows, units, splits = development.scored, development.table.units, development.splits
    piece = np.repeat(np.arange(len(splits)), [len(split.score) for split in splits])
    if development.is_holdout:
        piece = divide(_by_time_or_unit(development.table.take(rows)), [1] * HOLDOUT_PIECES, seed)
    for number in np.unique(piece):
        own = rows[piece == number]
        others = ~np.isin(units.ids[rows], units.ids[own])
        if units.time is not None:
            others &= units.time[rows] < units.time[own].min()
        yield np.flatnonzero(piece == number), np.flatnonzero(others)


def _by_time_or_unit(table: Table) -> Table:
    """Cuts by both time and group would leave rows out."""
    timed = table.units.time is not None
    return replace(table, units=replace(table.units, kind="row")) if timed else table
