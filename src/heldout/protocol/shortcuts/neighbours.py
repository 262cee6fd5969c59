"""One neighbour search for every k and weighting."""

from math import ceil
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.classes import defaults
from heldout.protocol.fitting.problem import Problem, classified
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# Up to these sizes, computing every distance is quicker than scikit-learn's search.
SMALL_SEARCH = 3e6
MANHATTAN_ROWS = 20_000
BLOCK_CELLS = 200_000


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
    """The distances and the indices of each new row's neighbours, nearest first."""
    p = params["p"] if params["metric"] == "minkowski" and not params["metric_params"] else None
    if (p == 1 and len(x) <= MANHATTAN_ROWS) or (p == 2 and x.size * len(new) <= SMALL_SEARCH):
        x, metric = np.asarray_chkfinite(x), "cityblock" if p == 1 else "euclidean"
        blocks = np.array_split(np.asarray_chkfinite(new), ceil(len(new) * len(x) / BLOCK_CELLS))
        found = (_nearest(cdist(block, x, metric), count) for block in blocks)
        distance, neighbour = map(np.vstack, zip(*found, strict=True))
    else:
        own = {key: value for key, value in params.items() if key in defaults(NearestNeighbors)}
        distance, neighbour = NearestNeighbors(**own).fit(x).kneighbors(new, count)
    return distance, neighbour


def _nearest(distance: Array, count: int) -> tuple[Array, Array]:
    rows = np.arange(len(distance))[:, None]
    near = np.sort(np.argpartition(distance, count - 1)[:, :count])
    near = near[rows, np.argsort(distance[rows, near], kind="stable")]
    return distance[rows, near], near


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
