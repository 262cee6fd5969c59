"""Many settings tried on one split, sharing all the work that they can."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners import learner_for
from heldout.learners.adjustment import Adjustment, suited_cuts
from heldout.learners.algorithm import Algorithm, Setting
from heldout.learners.outputs import OutputFormat
from heldout.protocol.families import group_settings
from heldout.protocol.fitting.average import weighted_average
from heldout.protocol.fitting.column import fit_column, score_frame
from heldout.protocol.fitting.decisions import fit_decision_rule
from heldout.protocol.fitting.pipeline import PartialFit, describe, has_one_class
from heldout.protocol.splits import folds
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, joined


@dataclass(frozen=True)
class FitResult:
    """`raw` holds the predictions from before the policy, if they were asked for."""

    predictions: Predictions | None
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    raw: Predictions | None = None


def fit_and_predict(
    algorithm: Algorithm, settings: Sequence[Setting], train: Table, validation: Table, needs: str
) -> list[FitResult]:
    """Each setting's predictions for `validation`. Any list will do, in the grid or not."""
    return Fold(algorithm, train, validation).predict(settings, needs)


class Fold:
    """Fits on the rows `train` and predicts the rows `validation`, preprocessing them once."""

    def __init__(self, algorithm: Algorithm, train: Table, validation: Table) -> None:
        self.algorithm, self.train, self.validation = algorithm, train, validation
        self._latest: tuple[str, PartialFit] | None = None

    def predict(
        self, settings: Sequence[Setting], needs: str, keep_raw: bool = False
    ) -> list[FitResult]:
        """Predictions after the policy, where that matters: a ranking has no use for it."""
        policy = self.algorithm.policy
        if needs == "probabilities" and policy.tunes_threshold:
            policy = replace(policy, rule="most_probable")
        plain = policy.rule == "most_probable" and policy.calibration == "none" and not policy.suits
        results = self._without_policy(settings, needs if plain and not keep_raw else "scores")
        if keep_raw:
            results = [replace(result, raw=result.predictions) for result in results]
        if plain or needs == "scores":
            return results
        inner: list[list[FitResult]] = []

        def out_of_fold(position: int) -> tuple[Array, Predictions]:
            if not inner:
                inner.extend(fold.predict(settings, "scores") for fold in self._inner)
            return pooled(self._inner, [results[position] for results in inner])

        def decided(position: int, raw: Predictions) -> list[Predictions]:
            target = self.train.schema.target
            cuts: tuple[float, ...] = ()
            if raw.probabilistic and raw.scores is not None:
                cuts = suited_cuts(policy.suits, self.train.y, raw.scores, target.is_multiclass)
            adjustment = Adjustment(target.is_multiclass, cuts=cuts)
            rule = fit_decision_rule(
                policy, target, raw, partial(out_of_fold, position), adjustment
            )
            return [rule.apply(raw)]

        for position, result in enumerate(results):
            if result.predictions is not None:
                [outcome] = _recorded(partial(decided, position, result.predictions))
                results[position] = replace(
                    outcome, warnings=result.warnings + outcome.warnings, raw=result.raw
                )
        return results

    def _without_policy(self, settings: Sequence[Setting], needs: str) -> list[FitResult]:
        """Where a shortcut declines or fails, each setting is fitted by itself."""
        results: dict[int, FitResult] = {}
        for indices in group_settings(self.algorithm, settings):
            family = [settings[index] for index in indices]
            found = _recorded(partial(self._together, family))
            if not found or found[0].failure:
                found = [_recorded(partial(self._alone, setting, needs))[0] for setting in family]
            results.update(zip(indices, found, strict=True))
        return [results[index] for index in range(len(settings))]

    def _together(self, family: Sequence[Setting]) -> list[Predictions]:
        learner = learner_for(self.algorithm)
        if len(family) < 2 or not learner or not learner.shortcut:
            return []
        fit = self._after_steps(family[0])
        if any(map(has_one_class, targets := fit.training_data(family[0]))):
            return []
        by_target = [
            learner.shortcut([fit.build(setting) for setting in family], train, fit.validation)
            for train in targets
        ]
        pipeline = fit.pipeline
        return [pipeline.finish(list(columns)) for columns in zip(*by_target, strict=True)]

    def _alone(self, setting: Setting, needs: str) -> list[Predictions]:
        if name := self.algorithm.column:
            rows = score_frame(name, self.validation)
            return [fit_column(self.algorithm, self.train).predict(rows)]
        if self.algorithm.is_ensemble:
            return [self._average(setting)]
        pipeline, validation = self._after_steps(setting).copy().with_estimators(setting)
        return [pipeline.read(validation, needs)]

    def _average(self, weights: Setting) -> Predictions:
        members, parts = self.algorithm.members, []
        for member in members:
            [raw] = Fold(member, self.train, self.validation)._alone(member.settings[0], "scores")
            parts.append(member.adjustment.apply(raw))
        outputs = OutputFormat.of(self.train.schema.target)
        return weighted_average(parts, [weights[member.name] for member in members], outputs)

    def _after_steps(self, setting: Setting) -> PartialFit:
        """Families come in the order of their steps, so keeping the latest is enough."""
        params = repr(self.algorithm.parts(setting)[0])
        if self._latest is None or self._latest[0] != params:
            self._latest = params, self._preprocessed.with_steps(setting)
        return self._latest[1]

    @cached_property
    def _preprocessed(self) -> PartialFit:
        return PartialFit.of(self.algorithm, self.train, self.validation)

    @cached_property
    def _inner(self) -> list["Fold"]:
        return inner_folds(self.algorithm, self.train)


def inner_folds(algorithm: Algorithm, table: Table) -> list[Fold]:
    seed = derive_seed(algorithm.seed, "decision")
    try:
        splits = folds(table, algorithm.policy.folds, seed, algorithm.gap)
    except HeldoutError as error:
        raise HeldoutError(error.problem, "Lower `decision.folds` or `partition.gap`.") from None
    return [Fold(algorithm, table.take(split.fit), table.take(split.score)) for split in splits]


def pooled(inner: Sequence[Fold], results: Sequence[FitResult]) -> tuple[Array, Predictions]:
    """The truth and one setting's predictions, over all the inner folds."""
    for failure in filter(None, (result.failure for result in results)):
        raise ValueError(f"In an inner fold: {failure}")
    truth = np.concatenate([fold.validation.y for fold in inner])
    return truth, joined([result.predictions for result in results if result.predictions])


def _recorded(work: Callable[[], list[Predictions]]) -> list[FitResult]:
    """A lack of memory is no verdict on a setting: the job must fail, and run again with more."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = work()
        except MemoryError:
            raise
        except Exception as error:
            return [FitResult(None, describe(error))]
    notes = tuple(describe(warning.message) for warning in caught)
    if len(results) == 1:
        notes = tuple(dict.fromkeys(notes))
    return [FitResult(r, None, () if position else notes) for position, r in enumerate(results)]
