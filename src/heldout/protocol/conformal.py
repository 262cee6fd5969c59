"""Split-conformal intervals and sets (Lei et al. 2018; Sadinle et al. 2019).

The margin comes from the chosen model's predictions in the holdout or the folds, so the test rows
remain to check it. The level holds on average over new rows like the study's, not for each one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.stats import beta

from heldout.errors import HeldoutError
from heldout.protocol.partition import Development
from heldout.stats.arrays import Array
from heldout.stats.predictions import Evaluation, Predictions, Target


@dataclass(frozen=True)
class Conformal:
    """`margin` is the largest nonconformity that an interval or set admits, by target column."""

    target: Target
    level: float
    margin: Array

    def columns(self, predictions: Predictions) -> dict[str, Array]:
        target = self.target
        ends = [f"_{name}" for name in target.columns] if target.is_multioutput else [""]
        if target.is_classification:
            inside = _nonconformities(predictions, target) <= self.margin[:, None]
            labels = np.array(target.classes, dtype=object)
            return {
                f"set{end}": np.array([" | ".join(labels[row]) for row in inside[:, k]], object)
                for k, end in enumerate(ends)
            }
        centres = predictions.predicted.reshape(-1, len(ends))
        return {
            f"{side}{end}": centres[:, k] + sign * self.margin[k]
            for k, end in enumerate(ends)
            for side, sign in (("low", -1), ("high", 1))
        }

    def coverage(self, evaluations: Sequence[Evaluation]) -> dict[str, float]:
        """On the test rows, with a Clopper–Pearson 95% interval that counts each unit once."""
        first = [each for each in evaluations if each.repeat == evaluations[0].repeat]
        scores = [_of_truth(e.truth, e.predictions[e.chosen], self.target) for e in first]
        inside = np.concatenate(scores) <= self.margin
        units = len(np.unique(np.concatenate([each.units.ids for each in first])))
        hits, misses = units * inside.mean(), units * (1 - inside.mean())
        return {
            "level": self.level,
            "rows": len(inside),
            "coverage": float(inside.mean()),
            "low": float(beta.ppf(0.025, hits, misses + 1)) if hits else 0.0,
            "high": float(beta.ppf(0.975, hits + 1, misses)) if misses else 1.0,
        }


def fit_conformal(level: float, development: Development, held_out: Predictions) -> Conformal:
    """`held_out` is for the rows `development.scored`."""
    table, rows = development.table, development.scored
    if not 0 < level < 1:
        raise HeldoutError(f"The level cannot be {level:g}.", "Give a share, such as 0.9.")
    units = len(np.unique(table.units.ids[rows]))
    if (rank := ceil(round((units + 1) * level, 9))) > units:
        raise HeldoutError(
            f"{units} held-out {'groups' if table.units.kind == 'group' else 'rows'} are too few "
            f"for a level of {level:g}.",
            f"Ask for at most {int(1000 * units / (units + 1)) / 1000:g}.",
        )
    scores = np.sort(_of_truth(table.y[rows], held_out, table.schema.target), axis=0)
    return Conformal(table.schema.target, level, scores[-(-rank * len(rows) // units) - 1])


def _nonconformities(predictions: Predictions, target: Target) -> Array:
    """By row, target column and class."""
    if (scores := predictions.scores) is None:
        raise HeldoutError(
            "Sets need probabilities or scores, and the chosen model gives only classes.",
            "Leave the level out.",
        )
    if target.is_multiclass:
        return np.asarray(-scores[:, None, :])
    scores = scores.reshape(len(scores), -1)
    return np.stack([scores - predictions.probabilistic, -scores], axis=-1)


def _of_truth(y: Array, predictions: Predictions, target: Target) -> Array:
    """By row and target column."""
    y = y.reshape(len(y), -1)
    if not target.is_classification:
        return np.asarray(np.abs(y - predictions.predicted.reshape(y.shape)))
    return np.take_along_axis(_nonconformities(predictions, target), y[..., None], -1)[..., 0]
