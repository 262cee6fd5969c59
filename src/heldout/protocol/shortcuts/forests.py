"""Every size of forest from the largest one, whose trees are grown without per-tree checks."""

from collections.abc import Iterator
from copy import copy
from itertools import islice
from math import ceil
from typing import Any

import numpy as np

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.problem import Problem, classified
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# The lean grower leaves these to scikit-learn.
UNUSUAL = (
    "class_weight",
    "max_leaf_nodes",
    "monotonic_cst",
    "ccp_alpha",
    "oob_score",
    "categorical_features",
    "min_weight_fraction_leaf",
)
# On more rows than this, a tree takes so long that the checks around it do not matter.
MAX_LEAN_ROWS = 50_000


def prefixes(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    """A forest draws its trees' seeds in turn, so a smaller one is the start of a larger one."""
    sizes = {setting["n_estimators"] for setting in family}
    forest = grow(cls, family[0] | {"n_estimators": max(sizes)}, problem)
    new = np.ascontiguousarray(new, dtype=np.float32)
    total, answers = np.zeros(()), {}
    for size, tree in enumerate(forest.estimators_, start=1):
        total = total + tree.tree_.predict(new)
        if size in sizes:
            answers[size] = _predictions(total / size, forest, problem)
    return [answers[setting["n_estimators"]] for setting in family]


def _predictions(mean: Array, forest: Any, problem: Problem) -> Predictions:
    if problem.target.task == "regression":
        return Predictions(mean.reshape(len(mean), *problem.y.shape[1:]))
    if problem.y.ndim == 1:
        return classified(mean, forest.classes_, problem.target, True)
    by_label = [mean[:, label, :count] for label, count in enumerate(forest.n_classes_)]
    return classified(by_label, forest.classes_, problem.target, True)


def grow(cls: Any, params: Setting, problem: Problem) -> Any:
    """The very forest that `cls(**params).fit` gives.

    On small tables, two thirds of that call go to cloning and checking each tree. So scikit-learn
    fits the first tree, and its tree builder is called directly for the others. That builder is
    not public: it is trusted only if it gives the same first tree.
    """
    x, y = np.asfortranarray(problem.x, dtype=np.float32), problem.y
    usual = not any(params.get(key) for key in UNUSUAL)
    if usual and len(x) <= MAX_LEAN_ROWS and not np.isnan(x).any():
        forest = cls(**params | {"n_estimators": 1}).fit(x, y)
        trees = islice(_trees(forest, x, y), params["n_estimators"])
        if _repeats(forest.estimators_[0], trees):
            forest.estimators_ += trees
            forest.n_estimators = params["n_estimators"]
            return forest
    return cls(**params).fit(x, y)


def _repeats(first: Any, trees: Iterator[Any]) -> bool:
    try:
        ours, theirs = next(trees).tree_, first.tree_
    except (ImportError, AttributeError, KeyError, TypeError, ValueError):
        return False
    return np.array_equal(ours.threshold, theirs.threshold) and np.array_equal(
        ours.value, theirs.value
    )


def _trees(forest: Any, x: Array, y: Array) -> Iterator[Any]:
    from sklearn.tree import _classes as parts

    first, rows = forest.estimators_[0], len(x)
    y = y.reshape(rows, -1)
    if hasattr(forest, "classes_"):
        y = np.column_stack([np.unique(column, return_inverse=True)[1] for column in y.T])
        criterion = parts.CRITERIA_CLF[first.criterion](y.shape[1], first.tree_.n_classes)
    else:
        criterion = parts.CRITERIA_REG[first.criterion](y.shape[1], rows)
    y = np.ascontiguousarray(y, dtype=float)
    leaf = _count(first.min_samples_leaf, rows)
    split = max(_count(first.min_samples_split, rows), 2 * leaf)
    seeds, rng = np.random.RandomState(forest.random_state), np.random.RandomState(0)
    largest = np.iinfo(np.int32).max
    shape = first.tree_.__reduce__()[1]
    while True:
        tree, weights = copy(first), None
        tree.random_state = seeds.randint(largest)
        if forest.bootstrap:
            rng.seed(tree.random_state)
            drawn = rng.randint(0, rows, forest._n_samples_bootstrap)
            weights = np.bincount(drawn, minlength=rows).astype(float)
        rng.seed(tree.random_state)
        splitter = parts.DENSE_SPLITTERS[first.splitter](
            criterion, first.max_features_, leaf, 0.0, rng, None
        )
        tree.tree_ = parts.Tree(*shape)
        parts.DepthFirstTreeBuilder(
            splitter, split, leaf, 0.0, first.max_depth or largest, first.min_impurity_decrease
        ).build(tree.tree_, x, y, weights, None)
        yield tree


def _count(size: float, rows: int) -> int:
    return size if isinstance(size, int) else ceil(size * rows)
