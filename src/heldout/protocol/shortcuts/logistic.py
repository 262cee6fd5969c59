"""Logistic regression along its path: each penalty starts from the stronger one's solution."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.penalties import inverse
from heldout.protocol.fitting.problem import Problem, classified, read
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# On less than this, a cold start costs little, and takes the very steps of a plain fit.
WARM_CELLS = 200_000

Loss = Callable[[Array], tuple[float, Array]]


def path(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    params, key = family[0], "alpha" if "alpha" in family[0] else "C"
    values = sorted({setting[key] for setting in family}, reverse=key == "alpha")
    if len(values) < 2 or params["solver"] == "liblinear":
        return []
    unusual = params["l1_ratio"] or params["dual"] is True or params["class_weight"]
    if params["solver"] in ("auto", "lbfgs") and not unusual:
        penalties = values if key == "alpha" else [inverse(value) for value in values]
        answers = list(_quasi_newton(params, penalties, problem, new))
    else:
        # With class weights alone, warm starts would save little and change the answers.
        model, answers = cls(**params | {"warm_start": bool(params["l1_ratio"])}), []
        for value in values:
            model.set_params(**{key: value}).fit(problem.x, problem.y)
            if model.warm_start and model.n_iter_.max() >= model.max_iter:
                # Short of the optimum, the answer depends on the start.
                model.set_params(warm_start=False).fit(problem.x, problem.y)
            answers.append(read(model, new, problem.target, needs))
    return [answers[values.index(setting[key])] for setting in family]


def _quasi_newton(
    params: Setting, penalties: list[float], problem: Problem, new: Array
) -> Iterator[Predictions]:
    """scikit-learn's objective, solver and stopping rule, without its cost for each call."""
    x, classes = np.asarray_chkfinite(problem.x), problem.classes
    cases = problem.y == classes[:, None]
    loss = _binomial(cases[1:]) if len(classes) == 2 else _multinomial(cases)
    weights = np.zeros((1 if len(classes) == 2 else len(classes), x.shape[1] + 1))

    def objective(flat: Array, penalty: float) -> tuple[float, Array]:
        slopes, intercepts = (table := flat.reshape(weights.shape))[:, :-1], table[:, -1:]
        total, errors = loss(slopes @ x.T + intercepts)
        gradient = np.empty(weights.shape)
        gradient[:, :-1] = errors @ x + slopes * penalty
        gradient[:, -1] = errors.sum(axis=1) if params["fit_intercept"] else 0
        total += float(np.vdot(slopes, slopes)) * penalty / 2
        return total / len(x), gradient.ravel() / len(x)

    def solve(start: Array, penalty: float, limit: int) -> tuple[Array, int, bool]:
        stopping = {"pgtol": params["tol"], "factr": 64, "maxls": 50, "maxiter": limit}
        flat, _, report = fmin_l_bfgs_b(objective, start.ravel(), args=(penalty,), **stopping)
        return flat, report["nit"], not report["warnflag"]

    spare = 0
    for penalty in penalties:
        # Where the path has used up `max_iter`, a plain fit might stop short; so must this one.
        flat, used, done = solve(weights, penalty, spare) if spare else (weights, 0, False)
        if not done:
            spare = params["max_iter"]
            flat, used, done = solve(np.zeros_like(weights), penalty, spare)
        spare = max(spare - used, 0) if x.size * len(weights) >= WARM_CELLS else 0
        if not done:
            warnings.warn(
                "lbfgs did not converge; raise max_iter.", ConvergenceWarning, stacklevel=1
            )
        weights = flat.reshape(weights.shape)
        margins = new @ weights[:, :-1].T + weights[:, -1]
        scores = expit(margins[:, 0]) if len(classes) == 2 else softmax(margins, axis=1)
        yield classified(scores, classes, problem.target, True)


def _binomial(cases: Array) -> Loss:
    """The summed cross-entropy of margins (one row of them), and its derivative."""
    against = np.where(cases, -1.0, 1.0)

    def loss(margins: Array) -> tuple[float, Array]:
        wrong = margins * against
        total = np.maximum(wrong, 0).sum() + np.log1p(np.exp(-np.abs(wrong))).sum()
        return total, expit(wrong) * against

    return loss


def _multinomial(cases: Array) -> Loss:
    """Likewise with a row of margins for each class."""
    own = np.nonzero(cases)

    def loss(margins: Array) -> tuple[float, Array]:
        margins -= margins.max(axis=0)
        total = -margins[own].sum()
        errors = np.exp(margins, out=margins)
        sums = errors.sum(axis=0)
        errors /= sums
        errors[own] -= 1
        return total + np.log(sums).sum(), errors

    return loss
