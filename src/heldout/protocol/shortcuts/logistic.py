"""Logistic regression along its path: each penalty starts from the stronger one's solution."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.problem import Problem, classified, read
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# On less than this, a cold start costs little, and takes the very steps of a plain fit.
WARM_CELLS = 200_000

Loss = Callable[[Array], tuple[float, Array]]


def path(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    params, strengths = family[0], sorted({setting["C"] for setting in family})
    if len(strengths) < 2 or params["solver"] == "liblinear":
        return []
    weighted = params["class_weight"] is not None
    if params["solver"] == "lbfgs" and not (params["l1_ratio"] or params["dual"] or weighted):
        answers = list(_quasi_newton(params, strengths, problem, new))
    else:
        model, answers = cls(**params | {"warm_start": True}), []
        for model.C in strengths:
            answers.append(read(model.fit(problem.x, problem.y), new, problem.target, needs))
    return [answers[strengths.index(setting["C"])] for setting in family]


def _quasi_newton(
    params: Setting, strengths: list[float], problem: Problem, new: Array
) -> Iterator[Predictions]:
    """scikit-learn's objective, solver and stopping rule, without its cost for each call."""
    x, classes = np.asarray_chkfinite(problem.x), problem.classes
    cases = problem.y == classes[:, None]
    loss = _binomial(cases[1:]) if len(classes) == 2 else _multinomial(cases)
    weights = np.zeros((1 if len(classes) == 2 else len(classes), x.shape[1] + 1))

    def objective(flat: Array, strength: float) -> tuple[float, Array]:
        slopes, intercepts = (table := flat.reshape(weights.shape))[:, :-1], table[:, -1:]
        total, errors = loss(slopes @ x.T + intercepts)
        gradient = np.empty(weights.shape)
        gradient[:, :-1] = errors @ x + slopes / strength
        gradient[:, -1] = errors.sum(axis=1) if params["fit_intercept"] else 0
        total += float(np.vdot(slopes, slopes)) / (2 * strength)
        return total / len(x), gradient.ravel() / len(x)

    def solve(start: Array, strength: float, limit: int) -> tuple[Array, int, bool]:
        stopping = {"pgtol": params["tol"], "factr": 64, "maxls": 50, "maxiter": limit}
        flat, _, report = fmin_l_bfgs_b(objective, start.ravel(), args=(strength,), **stopping)
        return flat, report["nit"], not report["warnflag"]

    spare = 0
    for strength in strengths:
        # Where the path has used up `max_iter`, a plain fit might stop short; so must this one.
        flat, used, done = solve(weights, strength, spare) if spare else (weights, 0, False)
        if not done:
            spare = params["max_iter"]
            flat, used, done = solve(np.zeros_like(weights), strength, spare)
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
