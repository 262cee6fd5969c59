"""A setting fitted for good: what is scored on the test rows, saved, and used on new ones."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm, Policy, Setting
from heldout.learners.outputs import OutputFormat
from heldout.protocol.choices import Selection
from heldout.protocol.fitting.average import WeightedAverage
from heldout.protocol.fitting.column import ScoreColumn, fit_column, score_frame
from heldout.protocol.fitting.decisions import DecisionRule, fit_decision_rule
from heldout.protocol.fitting.pipeline import FittedPipeline, PartialFit, describe, features_of
from heldout.protocol.fold import inner_folds, pooled
from heldout.protocol.partition import Development
from heldout.protocol.splits import folds
from heldout.protocol.tuning import fit_adjustment, predict_held_out
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

FINAL_FOLDS = 8
SHRINKAGE_ROWS = 5_000  # On more rows than this, penalties shrink little.


@dataclass(frozen=True)
class FittedModel:
    """The pipeline scores the `inputs` that it takes from a table; the rule then decides."""

    pipeline: FittedPipeline | ScoreColumn | WeightedAverage
    inputs: Callable[[Table], Any]
    rule: DecisionRule

    def predict(self, table: Table) -> Predictions:
        try:
            return self.rule.apply(self.pipeline.predict(self.inputs(table)))
        except MemoryError:
            raise
        except Exception as error:
            raise HeldoutError(
                f"A fitted model cannot predict these rows. {describe(error)}",
                "Look for extreme values, or for missing or unseen ones that it was not fitted on.",
            ) from error


def refit(
    algorithm: Algorithm,
    params: Setting,
    development: Development,
    fitted: Mapping[str, FittedModel] | None = None,
) -> FittedModel:
    """Fit any setting, in the grid or not, on the rows `development.refit`.

    An ensemble takes the members that are `fitted` on those rows already, and fits any others.
    """
    table = development.table.take(development.refit)
    # The sweep has counted the warnings already.
    with warnings.catch_warnings(action="ignore"):
        try:
            return _fit(algorithm, params, table, fitted or {})
        except (HeldoutError, MemoryError):
            raise
        except Exception as error:
            raise HeldoutError(
                f"{algorithm.name} cannot be fitted on {len(table)} rows. {describe(error)}",
                f"Change the parameters of `algorithms.{algorithm.name}`.",
            ) from error


def final_model(algorithm: Algorithm, selection: Selection, rows: Development) -> FittedModel:
    """The chosen setting, weights and recalibration on `every_row`. It must never be scored."""
    found = selection.sweeps[selection.chosen]
    best = found.candidates[found.best or 0]
    if algorithm.policy.recalibrates and len(best.split_scores) == 1:
        algorithm = _recalibrated(algorithm, best.params, rows)
    try:
        return refit(algorithm, best.params, rows)
    except HeldoutError as error:
        remedy = "Set `final_model: evaluated` to keep the model that was scored."
        raise HeldoutError(error.problem, remedy) from error


def _recalibrated(algorithm: Algorithm, setting: Setting, rows: Development) -> Algorithm:
    """A penalty shrinks less on more rows, so the holdout's recalibration would overshoot."""
    table, seed = rows.table, derive_seed(algorithm.seed, "final")
    if len(table) > SHRINKAGE_ROWS or not table.schema.target.is_classification:
        return algorithm
    with suppress(HeldoutError):  # Too few units for these folds.
        rows = replace(rows, splits=tuple(folds(table, FINAL_FOLDS, seed, algorithm.gap)))
        held_out, y = predict_held_out(algorithm, setting, rows), table.y[rows.scored]
        adjustment = fit_adjustment(algorithm.policy, table.schema.target, y, held_out)
        return replace(algorithm, adjustment=adjustment)
    return algorithm


def _pipeline(algorithm: Algorithm, setting: Setting, table: Table) -> FittedPipeline:
    return PartialFit.of(algorithm, table).with_steps(setting).with_estimators(setting)[0]


def _fit(
    algorithm: Algorithm, setting: Setting, table: Table, fitted: Mapping[str, FittedModel]
) -> FittedModel:
    if algorithm.column:
        inputs = partial(score_frame, algorithm.column)
        model = FittedModel(fit_column(algorithm, table), inputs, DecisionRule())
    elif members := algorithm.members:
        average = WeightedAverage(
            OutputFormat.of(table.schema.target),
            tuple(
                fitted[m.name].pipeline if m.name in fitted else _pipeline(m, m.settings[0], table)
                for m in members
            ),
            tuple(member.adjustment for member in members),
            tuple(setting[member.name] for member in members),
        )
        model = FittedModel(average, features_of, DecisionRule())
    else:
        model = FittedModel(_pipeline(algorithm, setting, table), features_of, DecisionRule())
    if algorithm.policy == Policy():
        return model

    def out_of_fold() -> tuple[Array, Predictions]:
        inner = inner_folds(algorithm, table)
        return pooled(inner, [fold.predict([setting], "scores")[0] for fold in inner])

    sample, target = model.predict(table.take(table.row.argsort()[:1])), table.schema.target
    rule = fit_decision_rule(algorithm.policy, target, sample, out_of_fold, algorithm.adjustment)
    return replace(model, rule=rule)
