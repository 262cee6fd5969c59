"""A multi-layer perceptron."""

import numpy as np

from heldout.learners.algorithm import Setting
from heldout.learners.epochs import fit_longest_first
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut


def _grids(shape: DataShape) -> list[Grid]:
    epochs = [25, 50, 100, 200, 400]
    usual = {"hidden_layer_sizes": [[32], [128]], "alpha": [0.001, 1], "max_iter": epochs}
    one = {"hidden_layer_sizes": [[128]]}
    return [usual, one | {"max_iter": epochs[:4]}, one | {"max_iter": [3, 5, 10, 20]}]


def _seconds(params: Setting, shape: DataShape) -> float:
    units = np.sum(params["hidden_layer_sizes"])
    per_row = 2e-6 + units * (shape.columns + shape.outputs + 40) * 3e-10
    return float(params["max_iter"] * shape.rows * per_row)


MLP = Learner(
    estimators={
        "classifier": "sklearn.neural_network.MLPClassifier",
        "regressor": "sklearn.neural_network.MLPRegressor",
    },
    scale_target=True,
    grids=_grids,
    capacity="max_iter",
    seconds=_seconds,
    shortcut=Shortcut(fit_longest_first, ("max_iter",)),
)
