"""A `batch_size` for SGDClassifier and SGDRegressor, which by themselves step row by row.

The losses, the L2 penalty and the schedules are theirs; each step follows the mean gradient of a
batch. The result is an ordinary fitted estimator of their class.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np

from heldout.errors import HeldoutError
from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.classes import defaults, kind
from heldout.protocol.fitting.problem import Problem
from heldout.stats.arrays import Array

FREE = {"alpha", "epsilon", "eta0", "power_t", "max_iter", "shuffle", "random_state", "batch_size"}

# Each loss's derivative at the margins p, for targets y (-1 or 1 for classes) and a width e.
SLOPES: dict[str, Callable[[Array, Array, float], Array]] = {
    "log_loss": lambda p, y, e: (np.tanh(p / 2) - y) / 2,
    "hinge": lambda p, y, e: -y * (p * y <= 1),
    "modified_huber": lambda p, y, e: -2 * y * np.minimum(np.maximum(1 - p * y, 0), 2),
    "squared_error": lambda p, y, e: p - y,
    "huber": lambda p, y, e: np.minimum(np.maximum(p - y, -e), e),
    "epsilon_insensitive": lambda p, y, e: np.sign(p - y) * (np.abs(p - y) > e),
}
# The size of step number t.
SCHEDULES: dict[str, Callable[[Setting, int], float]] = {
    "constant": lambda params, t: params["eta0"],
    "invscaling": lambda params, t: params["eta0"] / t ** params["power_t"],
    "optimal": lambda params, t: 1 / (params["alpha"] ** 0.25 + params["alpha"] * (t - 1)),
}
CHOICES: dict[str, list[Any]] = {
    "loss": [*SLOPES],
    "learning_rate": [*SCHEDULES],
    "penalty": ["l2"],
    "tol": [None],
}


def in_batches(cls: Any, given: Setting) -> bool:
    return kind(cls).startswith("SGD") and "batch_size" in given


def unsupported(given: Setting) -> list[str]:
    return [k for k, v in given.items() if k not in FREE and v not in CHOICES.get(k, [])]


def without_batches(given: Setting) -> Setting:
    """The parameters that scikit-learn knows, once the others are known to be usable."""
    if not isinstance(size := given["batch_size"], int) or size < 1:
        raise HeldoutError(f"`batch_size` cannot be {size!r}.", "Give a whole number of rows.")
    for key in unsupported(given):
        raise HeldoutError(
            f"`{key}: {given[key]}` does not work with mini-batches.", "Set `batch_size: 1`."
        )
    return {key: value for key, value in given.items() if key != "batch_size"}


def train(cls: Any, given: Setting, problem: Problem) -> Iterator[Any]:
    """The estimator after each of `max_iter` epochs; several classes go one against the rest."""
    params, x, size = defaults(cls) | given, problem.x, given["batch_size"]
    model = cls(**{key: params[key] for key in defaults(cls)})
    model.n_features_in_, y = x.shape[1], problem.y[:, None]
    if problem.target.task != "regression":
        model.classes_ = classes = problem.classes
        y = np.where(y == classes[1 if len(classes) == 2 else 0 :], 1.0, -1.0)
    slope, schedule = SLOPES[params["loss"]], SCHEDULES[params["learning_rate"]]
    weights, intercepts = np.zeros((x.shape[1], y.shape[1])), np.zeros(y.shape[1])
    rng, steps = np.random.default_rng(params["random_state"]), 0
    for model.n_iter_ in range(1, params["max_iter"] + 1):
        order = rng.permutation(len(x)) if params["shuffle"] else np.arange(len(x))
        for start in range(0, len(x), size):
            rows, steps = order[start : start + size], steps + 1
            batch, rate = x[rows], schedule(params, steps)
            # A short last batch takes a short step, so that every row weighs the same.
            change = slope(batch @ weights + intercepts, y[rows], params["epsilon"])
            change *= rate / min(size, len(x))
            weights = weights * max(0, 1 - rate * params["alpha"]) - batch.T @ change
            intercepts = intercepts - change.sum(axis=0)
        model.coef_ = weights.T if hasattr(model, "classes_") else weights[:, 0]
        model.intercept_ = intercepts
        yield copy(model)
