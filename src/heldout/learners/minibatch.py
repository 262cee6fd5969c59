"""Linear models fitted by mini-batch gradient descent.

The losses, the L2 penalty and the schedules are those of scikit-learn's SGDClassifier and
SGDRegressor, which step row by row. Here each step follows the mean gradient of a batch.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from heldout.stats.arrays import Array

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
SCHEDULES: dict[str, Callable[[Any, int], float]] = {
    "constant": lambda model, t: model.eta0,
    "invscaling": lambda model, t: model.eta0 / t**model.power_t,
    "optimal": lambda model, t: 1 / (model.alpha**0.25 + model.alpha * (t - 1)),
}


@dataclass(eq=False, repr=False)
class MiniBatchSGD(BaseEstimator):  # type: ignore[misc]
    batch_size: int
    loss: str
    alpha: float
    epsilon: float
    learning_rate: str
    eta0: float
    power_t: float
    max_iter: int
    shuffle: bool
    random_state: int | None

    def fit(self, x: Any, y: Array) -> Self:
        deque(self.epochs(x, y), maxlen=0)
        return self

    def epochs(self, x: Any, y: Array) -> Iterator[int]:
        """Fit, pausing after each epoch. Several classes go one against the rest."""
        x, y = validate_data(self, x, y, order="C")
        signs = y[:, None]
        if is_classifier(self):
            self.classes_ = classes = np.unique(y)
            signs = np.where(signs == classes[1 if len(classes) == 2 else 0 :], 1.0, -1.0)
        slope, schedule, size = SLOPES[self.loss], SCHEDULES[self.learning_rate], self.batch_size
        weights, intercepts = np.zeros((x.shape[1], signs.shape[1])), np.zeros(signs.shape[1])
        rng, steps = np.random.default_rng(self.random_state), 0
        for epoch in range(1, self.max_iter + 1):
            order = rng.permutation(len(x)) if self.shuffle else np.arange(len(x))
            for start in range(0, len(x), size):
                rows, steps = order[start : start + size], steps + 1
                batch, rate = x[rows], schedule(self, steps)
                # A short last batch takes a short step, so that every row weighs the same.
                change = slope(batch @ weights + intercepts, signs[rows], self.epsilon)
                change *= rate / min(size, len(x))
                weights = weights * max(0, 1 - rate * self.alpha) - batch.T @ change
                intercepts = intercepts - change.sum(axis=0)
            self.coef_, self.intercept_ = weights.T, intercepts
            yield epoch

    def _margins(self, x: Any) -> Array:
        margins = validate_data(self, x, reset=False, order="C") @ self.coef_.T + self.intercept_
        return np.asarray(margins[:, 0] if margins.shape[1] == 1 else margins)


class MiniBatchRegressor(RegressorMixin, MiniBatchSGD):  # type: ignore[misc]
    def predict(self, x: Any) -> Array:
        return self._margins(x)


class MiniBatchClassifier(ClassifierMixin, MiniBatchSGD):  # type: ignore[misc]
    def decision_function(self, x: Any) -> Array:
        return self._margins(x)

    def predict(self, x: Any) -> Any:
        margins = self._margins(x)
        return self.classes_[margins.argmax(axis=1) if margins.ndim > 1 else (margins > 0) * 1]

    @available_if(lambda self: self.loss in ("log_loss", "modified_huber"))  # type: ignore[untyped-decorator]
    def predict_proba(self, x: Any) -> Array:
        margins = self._margins(x)
        p = expit(margins) if self.loss == "log_loss" else (np.clip(margins, -1, 1) + 1) / 2
        if p.ndim == 1:
            return np.column_stack([1 - p, p])
        p[p.sum(axis=1) == 0] = 1
        return np.asarray(p / p.sum(axis=1, keepdims=True))
