"""Support vector machines. One matrix of distances serves every `gamma`, `C` and `epsilon`."""

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt
from typing import Any

import numpy as np
from sklearn import config_context

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData, powers_of_ten
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# The matrices of distances and kernel values may have this many cells together (1.6 GB).
MAX_CELLS = 200_000_000
BLOCK_CELLS = 1_000_000


def _grids(shape: DataShape) -> list[Grid]:
    gammas = [float(f"{share / shape.columns:.2g}") for share in (0.04, 0.2, 1, 5)]
    return [{"C": powers_of_ten(-1, 2), "gamma": gammas}, {"C": [1, 10], "gamma": gammas[2:]}]


def _seconds(params: Setting, shape: DataShape) -> float:
    if shape.rows <= 14_000:
        return shape.rows**2 * (2e-8 / sqrt(shape.outputs) + shape.columns * 1e-11)
    return shape.rows**2 * (20 + shape.columns) * 1e-9 / sqrt(shape.outputs)


def _share_distances(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    """With too many rows for the matrix, libsvm fits as usual and only predicting is shared."""
    params = models[0].get_params()
    unusual = params.get("probability") is True or params.get("break_ties")
    if params["kernel"] != "rbf" or unusual or params.get("decision_function_shape") == "ovo":
        return []
    x, y = np.asarray_chkfinite(train.x, float), train.y
    gammas = [_gamma(model.gamma, x) for model in models]
    if train.outputs.classes:
        # libsvm takes the rows in this order anyway; so sorted, it reads the matrix in runs.
        order = np.argsort(y, kind="stable")
        x, y = x[order], y[order]
    # Centring keeps the distances exact when they are formed from inner products.
    centre = x.mean(axis=0)
    centred, new = x - centre, np.asarray(new, float) - centre
    fitted: dict[float, dict[int, Any]] = {}
    for gamma, kernel in _kernels(centred, sorted(set(gammas))):
        chosen = {i: m.set_params(gamma=gamma) for i, m in enumerate(models) if gammas[i] == gamma}
        fitted[gamma] = _fit_all(chosen, x, y, kernel)
    blocks: list[list[Array]] = [[] for _ in models]
    for rows in np.array_split(new, -(-len(new) * len(x) // BLOCK_CELLS)):
        distances = _squared_distances(centred, rows)
        for gamma, by_position in fitted.items():
            similarity = np.exp(-gamma * distances)
            for position, model in by_position.items():
                blocks[position].append(_decision_values(model, similarity))
    return [_predictions(np.hstack(values), train) for values in blocks]


def _kernels(x: Array, gammas: list[float]) -> Iterator[tuple[float, Array | None]]:
    """One matrix, overwritten for each gamma; None if it would be too large."""
    count, step = len(x), max(1, BLOCK_CELLS // len(x))
    if count**2 > MAX_CELLS:
        yield from ((gamma, None) for gamma in gammas)
        return
    distances = _squared_distances(x, x) if 2 * count**2 <= MAX_CELLS else None
    kernel = np.empty((count, count))
    for gamma in gammas:
        for rows in (slice(start, start + step) for start in range(0, count, step)):
            block = _squared_distances(x[rows], x) if distances is None else distances[rows]
            np.exp(-gamma * block, out=kernel[rows])
        yield gamma, kernel


def _gamma(gamma: str | float, x: Array) -> float:
    if gamma == "scale":
        return float(1 / (x.shape[1] * x.var())) if x.var() else 1.0
    return 1 / x.shape[1] if gamma == "auto" else float(gamma)


def _squared_distances(a: Array, b: Array) -> Array:
    distances = a @ (-2 * b.T)
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    return np.asarray(np.maximum(distances, 0, out=distances))


def _fit_all(models: dict[int, Any], x: Array, y: Array, kernel: Array | None) -> dict[int, Any]:
    """Once no weight is held back by `C`, a larger `C` has the same solution."""
    fitted: dict[int, Any] = {}
    unbounded: dict[float | None, Any] = {}
    for position, model in sorted(models.items(), key=lambda item: item[1].C):
        if model.epsilon not in unbounded:
            with config_context(assume_finite=True):
                model.set_params(kernel="rbf" if kernel is None else "precomputed")
                model.fit(x if kernel is None else kernel, y)
            bound = model.C * np.min(getattr(model, "class_weight_", 1))
            if model.max_iter < 0 and np.abs(model.dual_coef_).max(initial=0) < bound:
                unbounded[model.epsilon] = model
        fitted[position] = unbounded.get(model.epsilon, model)
    return fitted


def _decision_values(model: Any, similarity: Array) -> Array:
    """A row of values for each pair of classes, in libsvm's order; one row for regression."""
    weights, intercepts = model.dual_coef_, model.intercept_[:, None]
    if len(weights) == 1:
        every = np.zeros((1, len(similarity)))
        every[:, model.support_] = weights
        return np.asarray(every @ similarity + intercepts)
    edges = np.append(0, np.cumsum(model.n_support_))
    by_class = np.stack(
        [weights[:, a:b] @ similarity[model.support_[a:b]] for a, b in pairwise(edges)]
    )
    first, second = np.triu_indices(len(by_class), 1)
    return np.asarray(by_class[first, second - 1] + by_class[second, first] + intercepts)


def _predictions(values: Array, train: TrainingData) -> Predictions:
    if not train.outputs.classes:
        return Predictions(values[0])
    classes = np.unique(train.y)
    if len(classes) == 2:
        return train.outputs.from_scores(values[0], classes, False)
    first, second = (np.eye(len(classes))[side] for side in np.triu_indices(len(classes), 1))
    votes = (values.T > 0) @ (first - second) + second.sum(axis=0)
    # As in scikit-learn, confidence orders the scores of classes whose votes tie.
    confidence = values.T @ (first - second)
    scores = votes + confidence / (3 * (np.abs(confidence) + 1))
    complete = train.outputs.from_scores(scores, classes, False).scores
    return Predictions(classes[votes.argmax(axis=1)], complete)


SVM = Learner(
    estimators={"classifier": "sklearn.svm.SVC", "regressor": "sklearn.svm.SVR"},
    grids=_grids,
    capacity="C",
    scale_target=True,
    ruled_out=lambda params: {"gamma"} if params.get("kernel") == "linear" else set(),
    seconds=_seconds,
    cells=lambda params, shape: min(2 * shape.rows**2, MAX_CELLS),
    shortcut=Shortcut(_share_distances, ("gamma", "epsilon", "C"), fits_once=False),
)
