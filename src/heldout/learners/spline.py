"""An additive model: a penalised linear model on a linear spline of each column."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from heldout.learners.algorithm import Setting, Step
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.learners.logistic import LOGISTIC
from heldout.learners.ridge import RIDGE
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, Target

PIECES = 8
MAX_COLUMNS, MAX_CELLS = 1000, 40_000_000


def _pieces(wanted: int, rows: int, columns: int) -> int:
    return min(wanted, MAX_COLUMNS // columns, MAX_CELLS // (rows * columns))


class LinearSplines(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each column, and a ramp between each two of its quantiles; fewer in a large table.

    A penalty on the ramps' weights pulls the curve towards a straight line.
    """

    def __init__(self, pieces: int = PIECES) -> None:
        self.pieces = pieces

    def fit(self, x: Any, y: Any = None) -> Self:
        x = np.asarray(x, dtype=float)
        shares = np.linspace(0, 1, max(1, _pieces(self.pieces, *x.shape)) + 1)
        knots = np.quantile(x, shares, axis=0, method="nearest")
        rises = np.diff(knots, axis=0) > 0
        piece, self.columns_ = np.nonzero(rises & (rises.sum(axis=0) > 1))
        self.starts_, self.ends_ = knots[piece, self.columns_], knots[piece + 1, self.columns_]
        return self

    def transform(self, x: Any) -> Array:
        x = np.asarray(x, dtype=float)
        ramps = (x[:, self.columns_] - self.starts_) / (self.ends_ - self.starts_)
        return np.hstack([x, np.clip(ramps, 0, 1, out=ramps) - 0.5])


def _linear(target: Target) -> Learner:
    return LOGISTIC if target.is_classification else RIDGE


def _grids(shape: DataShape) -> list[Grid]:
    if shape.target.is_classification:
        return [{"C": [0.01, 0.05, 0.3, 2, 20]}, {"C": [0.1, 1]}]
    return [{"alpha": [0.1, 1, 3, 10, 30, 100, 1000]}]


def _seconds(params: Setting, shape: DataShape) -> float:
    columns = shape.columns * (1 + _pieces(PIECES, shape.rows, shape.columns))
    return _linear(shape.target).seconds(params, replace(shape, columns=columns))


def _share(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    shortcut = (LOGISTIC if train.outputs.classes else RIDGE).shortcut
    return shortcut(models, train, new) if shortcut else []


def _adapt(cls: Any, given: Setting, target: Target) -> tuple[Any, Setting]:
    adapt = _linear(target).adapt
    return adapt(cls, LOGISTIC.params | {"l1_ratio": 0} | given, target) if adapt else (cls, given)


SPLINE = Learner(
    estimators={
        "classifier": LOGISTIC.estimators["classifier"],
        "regressor": RIDGE.estimators["regressor"],
    },
    preprocess="robust",
    steps=(Step("splines", "heldout.learners.spline.LinearSplines", {}),),
    grids=_grids,
    comfortable=3,
    seconds=_seconds,
    cells=lambda _, shape: 3 * min(MAX_CELLS, PIECES * shape.cells),
    shortcut=Shortcut(_share, ("C", "alpha"), fits_once=False),
    adapt=_adapt,
)
