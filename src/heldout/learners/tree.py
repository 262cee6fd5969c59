"""A single decision tree."""

from math import log2

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Learner


def tree_seconds(params: Setting, shape: DataShape) -> float:
    tried = params["max_features"] or shape.columns
    if isinstance(tried, str):
        tried = shape.columns**0.5
    elif isinstance(tried, float):
        tried *= shape.columns
    depth = min(params["max_depth"] or 64, log2(shape.rows + 1))
    return float(1e-4 + shape.rows * log2(shape.rows + 1) * depth * tried * 6e-9)


TREE = Learner(
    estimators={
        "classifier": "sklearn.tree.DecisionTreeClassifier",
        "regressor": "sklearn.tree.DecisionTreeRegressor",
    },
    grids=lambda _: [
        {"max_depth": [1, 2, 3, 5, 8, 12, None], "min_samples_leaf": [1, 5, 20]},
        {"max_depth": [4, 8, 16], "min_samples_leaf": [20]},
    ],
    capacity="max_depth",
    seconds=tree_seconds,
)
