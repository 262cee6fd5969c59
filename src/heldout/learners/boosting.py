"""Gradient boosting. The longest fit predicts for every number of rounds."""

from typing import Any

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.learners.tree import tree_seconds
from heldout.stats.predictions import Predictions


def _grids(shape: DataShape) -> list[Grid]:
    # The default of 20 rows a leaf would allow a small table hardly any split.
    leaf = {"min_samples_leaf": [max(2, min(20, shape.rows // 15))]}
    usual = {"max_iter": [10, 25, 50, 100, 200, 400], "max_leaf_nodes": [4, 31]} | leaf
    shorter = usual | {"max_iter": [10, 25, 50, 100, 200]}
    shortest = {"learning_rate": [0.2], "max_iter": [10, 25, 50, 100]} | leaf
    return [usual, shorter, shorter | {"max_leaf_nodes": [31]}, shortest]


def _seconds(params: Setting, s: DataShape) -> float:
    if "n_estimators" in params:
        return float(params["n_estimators"] * tree_seconds(params, s))
    leaves = min(params["max_leaf_nodes"] or s.rows, s.rows / params["min_samples_leaf"])
    tree = leaves * (3e-5 + s.columns * 2e-6) + s.cells * 4e-9 + s.rows * 5e-8
    return float(params["max_iter"] * s.outputs * tree + s.columns * 5e-4)


def _read_stages(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    """Early stopping ends every longer fit at the same round, so it needs no care."""
    rounds = [getattr(model, "max_iter", None) or model.n_estimators for model in models]
    if len(set(rounds)) < 2:
        return []
    model, outputs = train.fit(models[rounds.index(max(rounds))]), train.outputs
    stages = model.staged_predict_proba(new) if outputs.classes else model.staged_predict(new)
    kept = {}
    for done, last in enumerate(stages, start=1):
        if done in rounds:
            kept[done] = last
    values = [kept.get(count, last) for count in rounds]
    if outputs.classes:
        return [outputs.from_scores(scores, model.classes_, True) for scores in values]
    return [Predictions(predicted) for predicted in values]


BOOSTING = Learner(
    estimators={
        "classifier": "sklearn.ensemble.HistGradientBoostingClassifier",
        "regressor": "sklearn.ensemble.HistGradientBoostingRegressor",
    },
    related=(
        "sklearn.ensemble.GradientBoostingClassifier",
        "sklearn.ensemble.GradientBoostingRegressor",
    ),
    params={"early_stopping": False},
    grids=_grids,
    capacity="max_iter",
    seconds=_seconds,
    cells=lambda params, shape: 31 * 640 * shape.columns,
    shortcut=Shortcut(_read_stages, ("max_iter", "n_estimators")),
)
