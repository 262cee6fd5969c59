"""Support vector machines from one matrix of distances, for every `gamma`, `C` and `epsilon`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn import config_context

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.problem import Problem, classified
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# The matrices of distances and kernel values may have this many cells together (1.6 GB).
MAX_CELLS = 200_000_000
BLOCK_CELLS = 1_000_000


def machines(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    """With too many rows for the matrix, libsvm fits as usual and only predicting is shared."""
    params, x = family[0], np.asarray_chkfinite(problem.x)
    unusual = params.get("probability") is True or params.get("break_ties")
    if params["kernel"] != "rbf" or unusual or params.get("decision_function_shape") == "ovo":
        return []
    y, gammas = problem.y, [_gamma(setting["gamma"], x) for setting in family]
    if problem.target.task != "regression":
        # libsvm takes the rows in this order anyway; so sorted, it reads the matrix in runs.
        order = np.argsort(y, kind="stable")
        x, y = x[order], y[order]
    # Centring keeps the distances exact when they are formed from inner products.
    centre = x.mean(axis=0)
    known, new = x - centre, new - centre
    fitted: dict[float, dict[int, Any]] = {}
    for gamma, kernel in _kernels(known, sorted(set(gammas))):
        chosen = {i: s | {"gamma": gamma} for i, s in enumerate(family) if gammas[i] == gamma}
        fitted[gamma] = _fit_all(cls, chosen, x, y, kernel)
    blocks: list[list[Array]] = [[] for _ in family]
    for rows in np.array_split(new, -(-len(new) * len(x) // BLOCK_CELLS)):
        to_known = _squared_distances(known, rows)
        for gamma, models in fitted.items():
            similarity = np.exp(-gamma * to_known)
            for position, model in models.items():
                blocks[position].append(_decision_values(model, similarity))
    return [_predictions(np.hstack(values), problem, needs) for values in blocks]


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


def _fit_all(
    cls: Any, settings: dict[int, Setting], x: Array, y: Array, kernel: Array | None
) -> dict[int, Any]:
    """Once no weight is held back by `C`, a larger `C` has the same solution."""
    models: dict[int, Any] = {}
    unbounded: dict[float | None, Any] = {}
    for position, params in sorted(settings.items(), key=lambda item: item[1]["C"]):
        model = unbounded.get(params.get("epsilon"))
        if model is None:
            with config_context(assume_finite=True):
                model = cls(**params | {"kernel": "rbf" if kernel is None else "precomputed"})
                model.fit(x if kernel is None else kernel, y)
            bound = params["C"] * np.min(getattr(model, "class_weight_", 1))
            if params["max_iter"] < 0 and np.abs(model.dual_coef_).max(initial=0) < bound:
                unbounded[params.get("epsilon")] = model
        models[position] = model
    return models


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


def _predictions(values: Array, problem: Problem, needs: str) -> Predictions:
    if problem.target.task == "regression":
        return Predictions(values[0])
    classes = problem.classes
    if len(classes) == 2:
        return classified(values[0], classes, problem.target, False)
    first, second = (np.eye(len(classes))[side] for side in np.triu_indices(len(classes), 1))
    votes = (values.T > 0) @ (first - second) + second.sum(axis=0)
    predicted = classes[votes.argmax(axis=1)]
    if needs == "labels":
        return Predictions(predicted)
    # As in scikit-learn, confidence orders the classes whose votes tie.
    confidence = values.T @ (first - second)
    scores = votes + confidence / (3 * (np.abs(confidence) + 1))
    return Predictions(predicted, classified(scores, classes, problem.target, False).scores)
