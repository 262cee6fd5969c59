"""Ridge regression. One decomposition serves every penalty."""

from typing import Any

import numpy as np

from heldout.learners.learner import Learner, Shortcut, TrainingData, powers_of_ten
from heldout.learners.linear import centred, least_squares_seconds
from heldout.stats.predictions import Predictions

# Beside the largest eigenvalue, a penalty below this share is lost in rounding.
NEGLIGIBLE = 1e-11


def _decompose_once(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    first, y = models[0], train.y
    exact = first.solver in ("auto", "cholesky", "svd") and not first.positive
    if len(models) < 2 or not exact or getattr(first, "class_weight", None):
        return []
    if train.outputs.classes:
        classes = np.unique(y)
        signs = np.where(y[:, None] == classes, 1.0, -1.0)
        y = signs[:, 1] if len(classes) == 2 else signs
    x, y, new, offset = centred(first, train.x, y, new)
    if x.shape[1] <= len(x):
        values, vectors = np.linalg.eigh(x.T @ x)
        left, right = new @ vectors, vectors.T @ (x.T @ y)
    else:
        values, vectors = np.linalg.eigh(x @ x.T)
        left, right = new @ x.T @ vectors, vectors.T @ y
    if min(model.alpha for model in models) + values[0] <= NEGLIGIBLE * values[-1]:
        return []
    fits = [left @ (right.T / (values + model.alpha)).T + offset for model in models]
    if train.outputs.classes:
        return [train.outputs.from_scores(fit, classes, False) for fit in fits]
    return [Predictions(fit) for fit in fits]


RIDGE = Learner(
    estimators={
        "classifier": "sklearn.linear_model.RidgeClassifier",
        "regressor": "sklearn.linear_model.Ridge",
    },
    grids=lambda _: [{"alpha": powers_of_ten(-3, 5)}],
    capacity="alpha",
    seconds=least_squares_seconds,
    shortcut=Shortcut(_decompose_once, ("alpha",)),
)
