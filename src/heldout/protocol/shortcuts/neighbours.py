"""One neighbour search for every k and weighting."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.classes import defaults
from heldout.protocol.fitting.problem import Problem, classified
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# Up to this many multiplications, all distances cost less than setting up scikit-learn's search.
SMALL_SEARCH = 3e6
MINKOWSKI = {1: "cityblock", 2: "euclidean"}


def vote(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    weightings = {setting["weights"] or "uniform" for setting in family}
    largest = max(setting["n_neighbors"] for setting in family)
    if largest > len(problem.x) or not weightings <= {"uniform", "distance"}:
        return []
    distance, neighbour = _search(family[0], problem.x, new, largest)
    answers = {}
    for weighting in weightings:
        weights = _inverse(distance) if weighting == "distance" else np.ones_like(distance)
        sizes = {s["n_neighbors"] for s in family if (s["weights"] or "uniform") == weighting}
        votes, total, done = np.zeros(()), np.zeros(()), 0
        for size in sorted(sizes):
            block = slice(done, size)
            votes = votes + _votes(problem, neighbour[:, block], weights[:, block])
            total, done = total + weights[:, block].sum(axis=1, keepdims=True), size
            answers[weighting, size] = _predictions(votes / total, problem)
    return [answers[s["weights"] or "uniform", s["n_neighbors"]] for s in family]


def _search(params: Setting, x: Array, new: Array, count: int) -> tuple[Array, Array]:
    simple = params["metric"] == "minkowski" and not params["metric_params"]
    if simple and params["p"] in MINKOWSKI and x.size * len(new) <= SMALL_SEARCH:
        distance = np.asarray_chkfinite(cdist(new, x, MINKOWSKI[params["p"]]))
        near = np.sort(np.argpartition(distance, count - 1)[:, :count])
        order = np.argsort(np.take_along_axis(distance, near, 1), kind="stable")
        near = np.take_along_axis(near, order, 1)
        return np.take_along_axis(distance, near, 1), near
    own = {key: value for key, value in params.items() if key in defaults(NearestNeighbors)}
    found: tuple[Array, Array] = (
        NearestNeighbors(**own | {"n_neighbors": count}).fit(x).kneighbors(new)
    )
    return found


def _inverse(distance: Array) -> Array:
    """Where a row has exact copies, they alone vote."""
    with np.errstate(divide="ignore"):
        return np.where(distance[:, :1] == 0, distance == 0, 1 / distance)


def _votes(problem: Problem, neighbour: Array, weights: Array) -> Array:
    y, rows = problem.y, len(neighbour)
    if problem.target.task in ("regression", "multilabel"):
        return np.asarray(np.einsum("nk,nkt->nt", weights, y.reshape(len(y), -1)[neighbour]))
    classes = len(problem.target.classes)
    cells = y[neighbour] + classes * np.arange(rows)[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), rows * classes).reshape(rows, classes)


def _predictions(means: Array, problem: Problem) -> Predictions:
    if problem.target.task == "regression":
        return Predictions(means if problem.y.ndim > 1 else means[:, 0])
    # Sums of weights in another order can exceed their total by a rounding error.
    return classified(np.minimum(means, 1), np.arange(means.shape[1]), problem.target, True)
