"""A setting fitted for good: what is scored on the test rows, saved, and used on new ones."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm, Policy, Setting
from heldout.protocol.fitting.column import ScoreColumn, fit_column, score_frame
from heldout.protocol.fitting.decisions import DecisionRule, fit_decision_rule
from heldout.protocol.fitting.pipeline import FittedPipeline, PartialFit, describe, features_of
from heldout.protocol.fold import inner_folds, pooled
from heldout.protocol.partition import Development
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


@dataclass(frozen=True)
class FittedModel:
    """The pipeline scores the `inputs` that it takes from a table; the rule then decides."""

    pipeline: FittedPipeline | ScoreColumn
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


def refit(algorithm: Algorithm, params: Setting, development: Development) -> FittedModel:
    """Fit any setting, in the grid or not, on the rows `development.refit`."""
    table = development.table.take(development.refit)
    # The sweep has counted the warnings already.
    with warnings.catch_warnings(action="ignore"):
        try:
            return _fit(algorithm, params, table)
        except (HeldoutError, MemoryError):
            raise
        except Exception as error:
            raise HeldoutError(
                f"{algorithm.name} cannot be fitted on {len(table)} rows. {describe(error)}",
                f"Change the parameters of `algorithms.{algorithm.name}`.",
            ) from error


def _fit(algorithm: Algorithm, setting: Setting, table: Table) -> FittedModel:
    if algorithm.column:
        inputs = partial(score_frame, algorithm.column)
        model = FittedModel(fit_column(algorithm, table), inputs, DecisionRule())
    else:
        pipeline, _ = PartialFit.of(algorithm, table).with_steps(setting).with_estimators(setting)
        model = FittedModel(pipeline, features_of, DecisionRule())
    if algorithm.policy == Policy():
        return model

    def out_of_fold() -> tuple[Array, Predictions]:
        inner = inner_folds(algorithm, table)
        return pooled(inner, [fold.predict([setting], "scores")[0] for fold in inner])

    sample, target = model.predict(table.take(table.row.argsort()[:1])), table.schema.target
    return replace(model, rule=fit_decision_rule(algorithm.policy, target, sample, out_of_fold))
