"""Random forests and extra trees. A larger forest is a smaller one grown further."""

import warnings
from typing import Any

from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.learners.tree import tree_seconds
from heldout.stats.predictions import Predictions


def _grids(shape: DataShape) -> list[Grid]:
    usual = {"max_features": ["sqrt"], "min_samples_leaf": [1, 5], "n_estimators": [300]}
    fewer = usual | {"n_estimators": [100]}
    wider = usual | {"max_features": ["sqrt", 0.5]}
    return [wider, usual, fewer, fewer | {"min_samples_leaf": [5]}]


def _grow(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    sizes = [model.n_estimators for model in models]
    forest, answers = models[0].set_params(warm_start=True), {}
    with warnings.catch_warnings():
        # That warning is for a forest that is grown further on other rows.
        warnings.filterwarnings("ignore", "class_weight presets")
        for size in sorted(set(sizes)):
            train.fit(forest.set_params(n_estimators=size))
            answers[size] = train.outputs.read(forest, new)
    return [answers[size] for size in sizes]


FOREST = Learner(
    estimators={
        "classifier": "sklearn.ensemble.RandomForestClassifier",
        "regressor": "sklearn.ensemble.RandomForestRegressor",
    },
    related=("sklearn.ensemble.ExtraTreesClassifier", "sklearn.ensemble.ExtraTreesRegressor"),
    grids=_grids,
    capacity="min_samples_leaf",
    seconds=lambda params, shape: params["n_estimators"] * tree_seconds(params, shape),
    cells=lambda params, shape: params["n_estimators"] * shape.rows * (8 + shape.outputs),
    shortcut=Shortcut(_grow, ("n_estimators",)),
)
