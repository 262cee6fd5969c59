"""Extremely randomised trees (Geurts et al. 2006).

These are scikit-learn's trees in a plain loop: on a small table, its own forests spend several
times longer on dispatching a tree than on growing it.
"""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner
from heldout.learners.tree import tree_seconds
from heldout.stats.arrays import Array

FEW_CLASSES = 8


class RandomisedTrees(BaseEstimator):  # type: ignore[misc]
    """The parameters are those of scikit-learn's `ExtraTreesRegressor`."""

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: float | str | None = 0.5,
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators, self.max_features, self.max_depth = n_estimators, max_features, max_depth
        self.min_samples_leaf, self.random_state = min_samples_leaf, random_state

    def grow(self, tree: Any, x: Any, y: Array) -> Self:
        x = np.asarray_chkfinite(x, np.float32, order="F")
        params = self.get_params() | {"random_state": np.random.RandomState(self.random_state)}
        count = params.pop("n_estimators")
        self.estimators_ = [tree(**params).fit(x, y)]
        with config_context(skip_parameter_validation=True):
            self.estimators_ += [tree(**params).fit(x, y, None, False) for _ in range(count - 1)]
        return self

    def mean(self, method: str, x: Any) -> Any:
        x = np.asarray_chkfinite(x, np.float32, order="C")
        total = sum(getattr(tree, method)(x, check_input=False) for tree in self.estimators_)
        return total / len(self.estimators_)


class RandomisedTreesRegressor(RegressorMixin, RandomisedTrees):  # type: ignore[misc]
    def fit(self, x: Any, y: Array) -> Self:
        return self.grow(ExtraTreeRegressor, x, y)

    def predict(self, x: Any) -> Any:
        return self.mean("predict", x)


class RandomisedTreesClassifier(ClassifierMixin, RandomisedTrees):  # type: ignore[misc]
    """Squared error on indicators is Gini's impurity, and a regression tree starts sooner."""

    def fit(self, x: Any, y: Array) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        if (count := len(self.classes_)) > FEW_CLASSES:
            return self.grow(ExtraTreeClassifier, x, codes)
        return self.grow(ExtraTreeRegressor, x, codes if count < 3 else np.eye(count)[codes])

    def predict_proba(self, x: Any) -> Any:
        count = len(self.classes_)
        shares = self.mean("predict_proba" if count > FEW_CLASSES else "predict", x)
        return shares if count > 2 else np.column_stack([1 - shares, shares])[:, :count]

    def predict(self, x: Any) -> Any:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]


def _grids(shape: DataShape) -> list[Grid]:
    deep = {"max_features": [0.4], "min_samples_leaf": [1]}
    smooth = {"max_features": [0.8], "min_samples_leaf": [4]}
    return [[deep, smooth], deep, {"max_features": ["sqrt"], "min_samples_leaf": [4]}]


def _thorough(shape: DataShape) -> Grid:
    return {"max_features": [0.3, 1.0], "min_samples_leaf": [1, 4], "n_estimators": [300]}


def _seconds(params: Setting, shape: DataShape) -> float:
    return float(params["n_estimators"] * (2e-4 + tree_seconds(params, shape) / 4))


EXTRA_TREES = Learner(
    estimators={
        "classifier": "heldout.learners.extra_trees.RandomisedTreesClassifier",
        "regressor": "heldout.learners.extra_trees.RandomisedTreesRegressor",
    },
    preprocess="robust",
    grids=_grids,
    thorough=_thorough,
    comfortable=3,
    capacity="min_samples_leaf",
    seconds=_seconds,
    cells=lambda params, s: (
        params["n_estimators"] * 2 * s.rows / params["min_samples_leaf"] * (8 + s.outputs)
    ),
)
