"""Kernel ridge regression with a Matérn kernel, which learns how much each column matters.

A column's relevance is the root mean square of the fit's gradient along it, as in the diagonal
recursive feature machine (Radhakrishnan et al. 2024). Beyond `max_rows`, a sample of the rows
spans the fit (Nyström's method), so time grows linearly and memory not at all.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

BLOCK_CELLS = 250_000
RELEVANCE_ROWS = 800
RELEVANCE_PENALTY = 0.1
SHARPNESS = 15


class MaternRidge(BaseEstimator):  # type: ignore[misc]
    """The kernel's smoothness is 3/2.

    Parameters
    ----------
    alpha : float
        The penalty.
    length_scale : float
        The kernel's width, as a multiple of the typical distance between rows.
    relevance_rounds : int
        How often the columns are weighted anew by their relevance.
    max_rows : int
        How many rows span the fit.
    """

    def __init__(
        self,
        alpha: float = 0.1,
        length_scale: float = 1.0,
        relevance_rounds: int = 1,
        max_rows: int = 2500,
        random_state: int | None = None,
    ) -> None:
        self.alpha, self.length_scale, self.max_rows = alpha, length_scale, max_rows
        self.relevance_rounds, self.random_state = relevance_rounds, random_state

    def fit(self, x: Any, y: Array) -> Self:
        _fit_together([self], x, y)
        return self

    def targets(self, y: Array) -> Array:
        return np.asarray(y, dtype=float)

    def values(self, x: Any) -> Any:
        rows = (np.asarray_chkfinite(x, float) - self.centre_) * self.scale_
        blocks = _kernel_blocks(rows, self.basis_)
        return np.concatenate([block @ self.dual_coef_ for _, block in blocks]) + self.intercept_

    centre_: Array
    scale_: Array
    basis_: Array
    dual_coef_: Array
    intercept_: Array


class KernelRegressor(RegressorMixin, MaternRidge):  # type: ignore[misc]
    def predict(self, x: Any) -> Any:
        return self.values(x)


class KernelClassifier(ClassifierMixin, MaternRidge):  # type: ignore[misc]
    """Least squares on the classes' indicators, made positive and then to sum to 1."""

    def targets(self, y: Array) -> Array:
        self.classes_ = np.unique(y)
        return np.asarray(np.asarray(y)[:, None] == self.classes_, dtype=float)

    def predict_proba(self, x: Any) -> Array:
        return _probabilities(self.values(x))

    def predict(self, x: Any) -> Any:
        return self.classes_[self.values(x).argmax(axis=1)]


def _probabilities(values: Array) -> Array:
    positive = np.logaddexp(0, SHARPNESS * values)
    return np.asarray(positive / positive.sum(axis=1, keepdims=True))


def _distances(a: Array, b: Array) -> Array:
    squares = a @ b.T
    squares *= -2
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))


def _kernel_blocks(rows: Array, basis: Array) -> Iterator[tuple[slice, Array]]:
    step = max(BLOCK_CELLS // len(basis), 4 * rows.shape[1])
    for start in range(0, len(rows), step):
        distances = _distances(rows[start : start + step], basis)
        yield slice(start, start + step), (1 + distances) * np.exp(-distances)


def _solve(matrix: Array, right: Array) -> Array:
    """`matrix` is symmetric, and is overwritten."""
    factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, right, check_finite=False))


def _unit_spread(x: Array, weights: Array) -> Array:
    """The weights, scaled so that the root mean square distance between rows is √3."""
    spread = np.sqrt(2 * x.var(axis=0) @ weights**2 / 3)
    return np.asarray(weights / spread if spread else np.ones_like(weights))


def _relevance(x: Array, y: Array, weights: Array) -> Array:
    rows = x * weights
    distances = _distances(rows, rows)
    decay = np.exp(-distances)
    dual = _solve((1 + distances) * decay + RELEVANCE_PENALTY * np.eye(len(x)), y)
    squares = np.zeros(x.shape[1])
    for column in dual.reshape(len(x), -1).T:
        gradient = decay @ (column[:, None] * rows) - (decay @ column)[:, None] * rows
        squares += np.einsum("ij,ij->j", gradient, gradient)
    return np.asarray(np.sqrt(squares) * weights)


def _fit_together(models: Sequence[MaternRidge], x: Any, y: Array) -> None:
    """The models differ only in their penalties."""
    first, x = models[0], np.asarray_chkfinite(x, float)
    if min(first.length_scale, first.max_rows, *(model.alpha for model in models)) <= 0:
        raise ValueError("alpha, length_scale and max_rows must be positive.")
    targets = first.targets(y)
    centre, intercept = x.mean(axis=0), targets.mean(axis=0)
    x, targets = x - centre, targets - intercept
    order = np.random.default_rng(first.random_state).permutation(len(x))
    weights, few = _unit_spread(x, np.ones(x.shape[1])), order[:RELEVANCE_ROWS]
    for _ in range(first.relevance_rounds):
        weights = _unit_spread(x, _relevance(x[few], targets[few], weights))
    scale = weights / first.length_scale
    x *= scale
    basis = x if len(x) <= first.max_rows else x[order[: first.max_rows]]
    inner = np.concatenate([block for _, block in _kernel_blocks(basis, basis)])
    if basis is x:
        gram, penalty, right = inner, np.eye(len(x)), targets
    else:
        gram, penalty, right = np.zeros_like(inner), inner, np.zeros_like(targets[: len(basis)])
        for rows in np.array_split(np.arange(len(x)), len(x) // len(basis)):
            block = np.concatenate([part for _, part in _kernel_blocks(x[rows], basis)])
            gram += block.T @ block
            right += block.T @ targets[rows]
        # Repeated rows in the basis would leave no single solution.
        gram[np.diag_indices_from(gram)] *= 1 + 1e-11
    for model in models:
        model.centre_, model.scale_, model.basis_ = centre, scale, basis
        model.intercept_ = intercept
        model.dual_coef_ = _solve(gram + model.alpha * penalty, right)


def _share_kernel(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    _fit_together(models, train.x, train.y)
    first = models[0]
    first.dual_coef_ = np.column_stack([model.dual_coef_ for model in models])
    first.intercept_ = np.tile(first.intercept_, len(models))
    fits = np.split(first.values(new), len(models), axis=1)
    if not train.outputs.classes:
        return [Predictions(fit[:, 0]) for fit in fits]
    return [train.outputs.from_scores(_probabilities(fit), first.classes_, True) for fit in fits]


def _grids(shape: DataShape) -> list[Grid]:
    usual = {"alpha": [0.003, 0.03, 0.3, 3], "length_scale": [1, 3], "relevance_rounds": [0, 3]}
    one = {"alpha": [0.01, 0.1, 1], "length_scale": [0.5], "relevance_rounds": [2]}
    lean = one | {"alpha": [0.01, 0.3]}
    fewer = [lean | {"max_rows": [rows]} for rows in (1500, 500) if rows < shape.rows]
    return [usual, one | {"length_scale": [0.3, 1]}, one, *fewer]


def _thorough(shape: DataShape) -> Grid:
    return {
        "alpha": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10],
        "length_scale": [0.3, 1, 3, 10],
        "relevance_rounds": [0, 1, 3, 6],
    }


def _seconds(params: Setting, s: DataShape) -> float:
    basis, few = min(s.rows, params["max_rows"]), min(s.rows, RELEVANCE_ROWS)
    kernel = (s.rows + s.validation_rows) * basis * (1e-8 + s.columns * 6e-11)
    algebra = basis**3 * 4e-11 + (s.rows > basis) * s.rows * basis**2 * 3e-11
    relevance = few**2 * (3e-8 + s.columns * (1 + s.outputs) * 6e-11)
    return float(kernel + algebra + params["relevance_rounds"] * relevance)


KERNEL = Learner(
    estimators={
        "classifier": "heldout.learners.kernel.KernelClassifier",
        "regressor": "heldout.learners.kernel.KernelRegressor",
    },
    preprocess="robust",
    grids=_grids,
    thorough=_thorough,
    comfortable=3,
    capacity="alpha",
    seconds=_seconds,
    cells=lambda params, shape: 6 * min(shape.rows, params["max_rows"]) ** 2,
    shortcut=Shortcut(_share_kernel, ("alpha",)),
)
