"""Many settings tried on one split, sharing all the work that they can."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.classes import arguments, load
from heldout.protocol.fitting.column import fit_column
from heldout.protocol.fitting.decisions import fit_decider
from heldout.protocol.fitting.problem import Problem, side_by_side
from heldout.protocol.fitting.scorer import (
    Scorer,
    encoded,
    problems_for,
    with_estimators,
    with_steps,
)
from heldout.protocol.shortcuts import shortcut_for
from heldout.protocol.splits import folds
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


@dataclass(frozen=True)
class Attempt:
    predictions: Predictions | None
    failure: str | None = None
    warnings: tuple[str, ...] = ()


class Fold:
    """Fits on the rows `known` and predicts the rows `new`.

    A `family` is a list of settings that differ only in what the estimator's shortcut shares.
    """

    def __init__(self, algorithm: Algorithm, known: Table, new: Table) -> None:
        self.algorithm, self.known, self.new = algorithm, known, new
        self._latest: tuple[list[Setting], tuple[Scorer, Problem, Array]] | None = None

    def decide(self, family: Sequence[Setting], needs: str) -> list[Attempt]:
        """Predictions after the policy, where that matters: a ranking has no use for it."""
        policy = self.algorithm.policy
        if needs == "probabilities" and policy.tunes_threshold:
            policy = replace(policy, rule="most_probable")
        if needs == "scores" or (policy.rule == "most_probable" and policy.calibration == "none"):
            return self.score(family, needs)
        inner: list[list[Attempt]] = []

        def out_of_fold(position: int) -> tuple[Array, Predictions]:
            if not inner:
                inner.extend(fold.score(family, "scores") for fold in self._inner)
            return pooled(self._inner, [attempts[position] for attempts in inner])

        def decided(position: int, raw: Predictions) -> list[Predictions]:
            target = self.known.schema.target
            return [fit_decider(policy, target, raw, partial(out_of_fold, position)).apply(raw)]

        attempts = self.score(family, "scores")
        for position, attempt in enumerate(attempts):
            if attempt.predictions is not None:
                [outcome] = _attempted(partial(decided, position, attempt.predictions))
                attempts[position] = replace(outcome, warnings=attempt.warnings + outcome.warnings)
        return attempts

    def score(self, family: Sequence[Setting], needs: str) -> list[Attempt]:
        """The model's own predictions. Where a shortcut declines or fails, plain fitting tells."""
        attempts = _attempted(partial(self._together, family, needs))
        if attempts and attempts[0].failure is None:
            return attempts
        return [_attempted(partial(self._plainly, setting, needs))[0] for setting in family]

    def _together(self, family: Sequence[Setting], needs: str) -> list[Predictions]:
        if self.algorithm.column or not (shortcut := shortcut_for(load(self.algorithm.estimator))):
            return []
        cls = load(self.algorithm.estimator)
        scorer, problem, new = self._prepared(family[0])
        given = [arguments(self.algorithm, setting, problem.target) for setting in family]
        by_target = [shortcut(cls, given, part, new, needs) for part in problems_for(cls, problem)]
        return [
            scorer.finish(side_by_side(list(columns)) if len(columns) > 1 else columns[0])
            for columns in zip(*by_target, strict=True)
        ]

    def _plainly(self, setting: Setting, needs: str) -> list[Predictions]:
        if self.algorithm.column:
            return [fit_column(self.algorithm, self.known).predict(self.new)]
        scorer, problem, new = self._prepared(setting)
        scorer = with_estimators(self.algorithm, setting, scorer, _copied(problem))
        return [scorer.finish(scorer.read(new.copy(), needs))]

    def _prepared(self, setting: Setting) -> tuple[Scorer, Problem, Array]:
        """Families come in the order of their steps, so keeping the latest is enough."""
        params = self.algorithm.parts(setting)[0]
        if self._latest is None or repr(self._latest[0]) != repr(params):
            scorer, problem, new = self._encoded
            if params:
                problem, new = _copied(problem), new.copy()
            with warnings.catch_warnings():
                # Which setting met a shared step's warning would depend on the shards.
                warnings.simplefilter("ignore")
                scorer, problem = with_steps(self.algorithm, setting, scorer, problem)
                self._latest = params, (scorer, problem, scorer.transform(new))
        return self._latest[1]

    @cached_property
    def _encoded(self) -> tuple[Scorer, Problem, Array]:
        scorer, problem = encoded(self.algorithm, self.known)
        return scorer, problem, scorer.encoder.transform(self.new.x)

    @cached_property
    def _inner(self) -> list["Fold"]:
        return inner_folds(self.algorithm, self.known)


def _copied(problem: Problem) -> Problem:
    """An estimator may write to what it is given, which the next setting needs unchanged."""
    return replace(problem, x=problem.x.copy(), y=problem.y.copy())


def inner_folds(algorithm: Algorithm, table: Table) -> list[Fold]:
    seed = derive_seed(algorithm.seed, "decision")
    try:
        splits = folds(table, algorithm.policy.folds, seed, algorithm.gap)
    except HeldoutError as error:
        raise HeldoutError(error.problem, "Lower `decision.folds` or `partition.gap`.") from None
    return [Fold(algorithm, table.take(split.fit), table.take(split.score)) for split in splits]


def pooled(inner: Sequence[Fold], attempts: Sequence[Attempt]) -> tuple[Array, Predictions]:
    """The truth and one setting's predictions, over all the inner folds."""
    for failure in filter(None, (attempt.failure for attempt in attempts)):
        raise ValueError(f"In an inner fold: {failure}")
    parts = [attempt.predictions for attempt in attempts if attempt.predictions]
    # A fold that was left with one class gives probabilities, whatever the others give.
    probabilistic = all(part.probabilistic for part in parts)
    predicted = np.concatenate([part.predicted for part in parts])
    scores = np.concatenate([np.asarray(part.scores) for part in parts])
    truth = np.concatenate([fold.new.y for fold in inner])
    return truth, Predictions(predicted, scores, probabilistic)


def _attempted(work: Callable[[], list[Predictions]]) -> list[Attempt]:
    """A lack of memory is no verdict on a setting: the job must fail, and run again with more."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = work()
        except MemoryError:
            raise
        except Exception as error:
            return [Attempt(None, describe(error))]
    notes = tuple(describe(warning.message) for warning in caught)
    if len(results) == 1:
        notes = tuple(dict.fromkeys(notes))
    return [Attempt(r, None, () if position else notes) for position, r in enumerate(results)]


def describe(error: BaseException | str) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}"
