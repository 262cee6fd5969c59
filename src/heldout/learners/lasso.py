"""The lasso and the elastic net. One warm path serves every penalty."""

from typing import Any

import numpy as np
from sklearn.linear_model import enet_path

from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.learners.linear import centred
from heldout.stats.predictions import Predictions

PATH_OPTIONS = ("l1_ratio", "max_iter", "tol", "positive", "random_state", "selection")


def _grids(shape: DataShape) -> list[Grid]:
    shares = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
    alphas = [float(f"{shape.magnitude * share:.2g}") for share in shares]
    return [{"alpha": alphas[3:] if shape.columns > shape.rows else alphas}]


def _follow_path(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    first, alphas = models[0], sorted({model.alpha for model in models}, reverse=True)
    if len(alphas) < 2 or alphas[-1] <= 0:
        return []
    x, y, new, offset = centred(first, train.x, train.y, new)
    x = np.asfortranarray(x)
    gram = x.T @ x if len(x) > x.shape[1] else False
    options = {key: getattr(first, key) for key in PATH_OPTIONS}
    options |= {"alphas": alphas, "precompute": gram, "check_input": False, "return_n_iter": True}
    paths = [
        enet_path(x, column, Xy=None if gram is False else x.T @ column, **options)
        for column in np.ascontiguousarray(y.reshape(len(y), -1).T)
    ]
    if any(max(path[3]) >= first.max_iter for path in paths):
        # Short of the optimum, the answer depends on the start.
        return []
    fits = np.stack([(new @ path[1]).T for path in paths], axis=-1)
    fits = fits.reshape(len(alphas), len(new), *y.shape[1:]) + offset
    return [Predictions(fits[alphas.index(model.alpha)]) for model in models]


LASSO = Learner(
    estimators={"regressor": "sklearn.linear_model.Lasso"},
    related=("sklearn.linear_model.ElasticNet",),
    params={"max_iter": 5000},
    grids=_grids,
    capacity="alpha",
    seconds=lambda _, s: s.cells * 2e-9 + s.columns * min(s.rows, s.columns) * 2e-7,
    shortcut=Shortcut(_follow_path, ("alpha",), fits_once=False),
)
