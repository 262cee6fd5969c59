"""Nearest neighbours. One search serves every k and weighting, except where distances tie."""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

SEARCH_OPTIONS = ("algorithm", "leaf_size", "metric", "p", "metric_params")
# Distances this close count as tied, since rounding may order them either way.
TIE_TOLERANCE = 1e-6
# Up to this many pairs of rows, a tie repeats the whole search, which then rounds exactly as a
# plain fit does. Above it, only the rows with a tie are searched again.
WHOLE_SEARCH_PAIRS = 10_000_000


def _grids(shape: DataShape) -> list[Grid]:
    sizes = [k for k in (1, 3, 5, 9, 15, 25, 45, 75) if k <= max(1, shape.fewest_rows // 2)]
    grid = {"n_neighbors": sizes, "weights": ["uniform", "distance"]}
    return [grid | {"p": [1, 2]}, grid]


def _seconds(params: Setting, shape: DataShape) -> float:
    per_column = 5e-11 if params["metric"] == "minkowski" and params["p"] == 2 else 6e-10
    return shape.rows * shape.validation_rows * (3e-9 + shape.columns * per_column)


def _search_once(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    """Which of equally distant rows count depends on k, so those are left to k's own search."""
    sizes, x, new = {model.n_neighbors for model in models}, np.asarray(train.x), np.asarray(new)
    weightings = {model.weights for model in models}
    if max(sizes) >= len(x) or not weightings <= {"uniform", "distance"}:
        return []
    options = {key: getattr(models[0], key) for key in SEARCH_OPTIONS}

    def search(rows: Array, count: int) -> Any:
        return NearestNeighbors(n_neighbors=count, **options).fit(x).kneighbors(rows)

    distances, neighbours = search(new, max(sizes) + 1)
    answers = {}
    for k in sizes:
        distance, neighbour = distances[:, :k].copy(), neighbours[:, :k].copy()
        tied = np.isclose(distances[:, k - 1], distances[:, k], TIE_TOLERANCE, TIE_TOLERANCE)
        # A copy's distance is 0 or a rounding error, by the kind of search, and its weight with it.
        tied |= distances[:, 0] <= TIE_TOLERANCE
        if tied.any():
            tied |= len(x) * len(new) <= WHOLE_SEARCH_PAIRS
            distance[tied], neighbour[tied] = search(new[tied], k)
        for weighting in weightings:
            weights = _inverse(distance) if weighting == "distance" else np.ones_like(distance)
            answers[k, weighting] = _vote(train, train.y[neighbour], weights)
    return [answers[model.n_neighbors, model.weights] for model in models]


def _inverse(distance: Array) -> Array:
    """Where a row has exact copies, they alone vote."""
    with np.errstate(divide="ignore"):
        return np.where(distance[:, :1] == 0, distance == 0, 1 / distance)


def _vote(train: TrainingData, y: Array, weights: Array) -> Predictions:
    """`y` holds the targets of each row's neighbours."""
    outputs, classes = train.outputs, np.arange(train.outputs.classes)
    columns = y.reshape(*weights.shape, -1).transpose(2, 0, 1)
    if not outputs.classes:
        means = ((columns * weights).sum(axis=2) / weights.sum(axis=1)).T
        return Predictions(means if outputs.columns > 1 else means[:, 0])
    offsets, shares = len(classes) * np.arange(len(y))[:, None], []
    for column in columns:
        votes = np.bincount((column + offsets).ravel(), weights.ravel(), len(y) * len(classes))
        votes = votes.reshape(len(y), -1)
        shares.append(votes / votes.sum(axis=1, keepdims=True))
    if outputs.columns > 1:
        return outputs.from_scores(shares, [classes] * len(shares), True)
    return outputs.from_scores(shares[0], classes, True)


KNN = Learner(
    estimators={
        "classifier": "sklearn.neighbors.KNeighborsClassifier",
        "regressor": "sklearn.neighbors.KNeighborsRegressor",
    },
    grids=_grids,
    capacity="n_neighbors",
    seconds=_seconds,
    shortcut=Shortcut(_search_once, ("n_neighbors", "weights")),
)
