"""Least squares, and what its penalised forms share."""

from typing import Any

import numpy as np

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Learner
from heldout.stats.arrays import Array


def least_squares_seconds(params: Setting, shape: DataShape) -> float:
    side = min(shape.rows, shape.columns)
    return shape.cells * (1e-8 + side * 5e-11) + side**3 * 2e-10


def centred(model: Any, x: Any, y: Array, new: Any) -> tuple[Array, Array, Array, Any]:
    """The data without what the intercept explains, and the offset to add to predictions."""
    x, new = np.asarray_chkfinite(x, float), np.asarray(new, float)
    if not model.fit_intercept:
        return x, y, new, 0.0
    centre, offset = x.mean(axis=0), y.mean(axis=0)
    return x - centre, y - offset, new - centre, offset


LINEAR = Learner(
    estimators={"regressor": "sklearn.linear_model.LinearRegression"},
    seconds=least_squares_seconds,
)
