"""A setting fitted for good: what is scored on the test rows, saved, and used on new ones."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.protocol.fitting.algorithm import Algorithm, Policy, Setting
from heldout.protocol.fitting.column import ScoreColumn, fit_column
from heldout.protocol.fitting.decisions import Decider, fit_decider
from heldout.protocol.fitting.encoding import Encoder
from heldout.protocol.fitting.fold import describe, inner_folds, pooled
from heldout.protocol.fitting.scorer import Scorer, fit_scorer
from heldout.protocol.partition import Development
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, Target


@dataclass(frozen=True)
class Model:
    """The scorer gives probabilities or scores; the decider turns them into decisions."""

    scorer: Scorer | ScoreColumn
    decider: Decider

    def predict(self, table: Table) -> Predictions:
        try:
            return self.decider.apply(self.scorer.predict(table))
        except ValueError as error:
            raise HeldoutError(
                f"A fitted model cannot predict these rows. {describe(error)}",
                "Look for extreme values, or for missing ones under `preprocess: none`.",
            ) from error

    def plain(self) -> dict[str, Any]:
        """No class of ours, so that a pickle outlives our upgrades."""
        scorer, decider = dict(vars(self.scorer)), dict(vars(self.decider))
        if isinstance(self.scorer, ScoreColumn):
            return {"column": scorer, "decider": decider}
        scorer |= {key: dict(vars(scorer[key])) for key in ("target", "encoder")}
        return {"scorer": scorer, "decider": decider}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        decider = Decider(**plain["decider"])
        if "column" in plain:
            return cls(ScoreColumn(**plain["column"]), decider)
        scorer = plain["scorer"]
        parts = {"target": Target(**scorer["target"]), "encoder": Encoder(**scorer["encoder"])}
        return cls(Scorer(**scorer | parts), decider)


def refit(algorithm: Algorithm, params: Setting, development: Development) -> Model:
    """Fit any setting, in the grid or not, on the rows `development.refit`."""
    table = development.table.take(development.refit)
    with warnings.catch_warnings():
        # The sweep has counted these already.
        warnings.simplefilter("ignore")
        try:
            return _fit(algorithm, params, table)
        except (HeldoutError, MemoryError):
            raise
        except Exception as error:
            raise HeldoutError(
                f"{algorithm.name} cannot be fitted on {len(table)} rows. {describe(error)}",
                f"Change the parameters of `algorithms.{algorithm.name}`.",
            ) from error


def _fit(algorithm: Algorithm, setting: Setting, table: Table) -> Model:
    scorer = (
        fit_column(algorithm, table) if algorithm.column else fit_scorer(algorithm, setting, table)
    )
    if algorithm.policy == Policy():
        return Model(scorer, Decider())

    def out_of_fold() -> tuple[Array, Predictions]:
        inner = inner_folds(algorithm, table)
        return pooled(inner, [fold.score([setting], "scores")[0] for fold in inner])

    sample = scorer.predict(table.take(table.row.argsort()[:1]))
    return Model(scorer, fit_decider(algorithm.policy, table.schema.target, sample, out_of_fold))


FittedModel = Model
