"""Least squares under every penalty: one decomposition for ridge, one warm path for the lasso."""

from typing import Any

import numpy as np
from sklearn.linear_model import enet_path

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.problem import Problem, classified
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# Beside the largest eigenvalue, a penalty below this share is lost in rounding.
NEGLIGIBLE = 1e-11


def ridge(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    params, regression = family[0], problem.target.task == "regression"
    exact = params["solver"] in ("auto", "cholesky", "svd")
    if len(family) < 2 or not exact or params["positive"] or params.get("class_weight"):
        return []
    y = problem.y
    if not regression:
        signs = np.where(y[:, None] == problem.classes, 1.0, -1.0)
        y = signs[:, 1] if signs.shape[1] == 2 else signs
    x, y, new, offset = _centred(params, problem.x, y, new)
    if x.shape[1] <= len(x):
        values, vectors = np.linalg.eigh(x.T @ x)
        left, right = new @ vectors, vectors.T @ (x.T @ y)
    else:
        values, vectors = np.linalg.eigh(x @ x.T)
        left, right = new @ x.T @ vectors, vectors.T @ y
    if min(setting["alpha"] for setting in family) + values[0] <= NEGLIGIBLE * values[-1]:
        return []
    fits = [left @ (right.T / (values + setting["alpha"])).T + offset for setting in family]
    if regression:
        return [Predictions(fit) for fit in fits]
    return [classified(fit, problem.classes, problem.target, False) for fit in fits]


def lasso(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    params = family[0]
    alphas = sorted({setting["alpha"] for setting in family}, reverse=True)
    if len(alphas) < 2 or alphas[-1] <= 0:
        return []
    x, y, new, offset = _centred(params, problem.x, problem.y, new)
    x = np.asfortranarray(np.asarray_chkfinite(x))
    gram = x.T @ x if len(x) > x.shape[1] else False
    solver = {k: params[k] for k in ("max_iter", "tol", "positive", "random_state", "selection")}
    solver |= {"l1_ratio": params.get("l1_ratio", 1.0), "alphas": alphas, "precompute": gram}
    solver |= {"check_input": False, "return_n_iter": True}
    paths = [
        enet_path(x, column, Xy=None if gram is False else x.T @ column, **solver)
        for column in np.ascontiguousarray(y.reshape(len(y), -1).T)
    ]
    if any(max(path[3]) >= params["max_iter"] for path in paths):
        # Short of the optimum, the answer depends on the start.
        return []
    fits = np.stack([(new @ path[1]).T for path in paths], axis=-1)
    fits = fits.reshape(len(alphas), len(new), *y.shape[1:]) + offset
    return [Predictions(fits[alphas.index(setting["alpha"])]) for setting in family]


def _centred(params: Setting, x: Array, y: Array, new: Array) -> tuple[Array, Array, Array, Any]:
    if not params["fit_intercept"]:
        return x, y, new, 0.0
    centre, offset = x.mean(axis=0), y.mean(axis=0)
    return x - centre, y - offset, new - centre, offset
