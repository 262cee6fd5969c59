"""Rough time and memory of fits, from the table's shape alone.

The figures are fitted to one core of an ordinary server and are good to a factor of about three.
They size jobs and pick defaults; being no measurements, they are the same on every machine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log2, sqrt
from typing import Any

from heldout.config.data import Task
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.classes import abilities, arguments, defaults, kind, load
from heldout.protocol.fitting.encoding import width
from heldout.protocol.partition import Development
from heldout.protocol.shortcuts import shortcut_for
from heldout.stats.predictions import Target


@dataclass(frozen=True)
class Shape:
    """The largest split: `rows` to fit on and `new` to score."""

    rows: int
    new: int
    columns: int
    target: Target

    @classmethod
    def of(cls, development: Development) -> "Shape":
        split = max(development.splits, key=lambda split: len(split.fit))
        schema = development.table.schema
        return cls(len(split.fit), len(split.score), width(schema), schema.target)

    @property
    def task(self) -> Task:
        return self.target.task

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def outputs(self) -> int:
        return len(self.target.classes) if self.task == "multiclass" else 1


def _neighbours(params: Setting, s: Shape) -> float:
    euclidean = params["metric"] == "minkowski" and params["p"] == 2
    return s.rows * s.new * (3e-9 + s.columns * (5e-11 if euclidean else 6e-10))


def _least_squares(params: Setting, s: Shape) -> float:
    side = min(s.rows, s.columns)
    return s.cells * (1e-8 + side * 5e-11) + side**3 * 2e-10


def _lasso(params: Setting, s: Shape) -> float:
    return s.cells * 2e-9 + s.columns * min(s.rows, s.columns) * 2e-7


def _logistic(params: Setting, s: Shape) -> float:
    if params["solver"] in ("sag", "saga") or (params["l1_ratio"] and s.outputs > 1):
        return s.cells * s.outputs * 2e-6
    if params["l1_ratio"]:
        return s.cells * 2e-7
    return 30 * (s.cells * (1e-9 + s.outputs * 1e-10) + (s.rows + 3 * s.columns) * s.outputs * 2e-8)


def _kernel_machine(params: Setting, s: Shape) -> float:
    if s.rows <= 14_000:
        return s.rows**2 * (2e-8 / sqrt(s.outputs) + s.columns * 1e-11)
    return s.rows**2 * (20 + s.columns) * 1e-9 / sqrt(s.outputs)


def _tree(params: Setting, s: Shape) -> float:
    tried = params["max_features"] or s.columns
    if isinstance(tried, str):
        tried = s.columns**0.5
    elif isinstance(tried, float):
        tried *= s.columns
    depth = min(params["max_depth"] or 64, log2(s.rows + 1))
    return float(1e-4 + s.rows * log2(s.rows + 1) * depth * tried * 6e-9)


def _trees(params: Setting, s: Shape) -> float:
    return float(params["n_estimators"] * _tree(params, s))


def _histogram_boosting(params: Setting, s: Shape) -> float:
    leaves = min(params["max_leaf_nodes"] or s.rows, s.rows / params["min_samples_leaf"])
    tree = leaves * (3e-5 + s.columns * 2e-6) + s.cells * 4e-9 + s.rows * 5e-8
    return float(params["max_iter"] * s.outputs * tree + s.columns * 5e-4)


def _descent(params: Setting, s: Shape) -> float:
    epochs = params["max_iter"] if params["tol"] is None else min(params["max_iter"], 30)
    if "batch_size" in params:
        per_batch = 2e-5 + s.columns * s.outputs * 3e-9
        return float(epochs * (s.rows / params["batch_size"] * per_batch + s.cells * 4e-9))
    return float(epochs * s.outputs * (s.rows * 8e-8 + s.cells * 3e-9))


def _network(params: Setting, s: Shape) -> float:
    units = units_in(params["hidden_layer_sizes"])
    per_row = 2e-6 + units * (s.columns + s.outputs + 40) * 3e-10
    return float(params["max_iter"] * s.rows * per_row)


def units_in(layers: Any) -> float:
    return float(sum(layers) if isinstance(layers, list | tuple) else layers)


SECONDS: dict[str, Callable[[Setting, Shape], float]] = {
    "Dummy": lambda params, s: 0,
    "KNeighbors": _neighbours,
    "LinearRegression": _least_squares,
    "Ridge": _least_squares,
    "Lasso": _lasso,
    "ElasticNet": _lasso,
    "LogisticRegression": _logistic,
    "SVC": _kernel_machine,
    "SVR": _kernel_machine,
    "DecisionTree": _tree,
    "RandomForest": _trees,
    "ExtraTrees": _trees,
    "GradientBoosting": _trees,
    "HistGradientBoosting": _histogram_boosting,
    "SGD": _descent,
    "MLP": _network,
}


def stem(name: str) -> str:
    """What a classifier and its regressor have in common."""
    return name.rpartition(".")[2].removesuffix("Classifier").removesuffix("Regressor")


def seconds(algorithm: Algorithm, family: Sequence[Setting], shape: Shape) -> float:
    """For one family of settings on one split."""
    if algorithm.column:
        return 0.0
    cls = load(algorithm.estimator)
    estimate = SECONDS.get(stem(kind(cls)), lambda params, s: 0.05 + s.cells * 2e-6)
    fits = [estimate(defaults(cls) | arguments(algorithm, s, shape.target), shape) for s in family]
    shortcut = shortcut_for(cls)
    total = max(fits) if shortcut and shortcut.fits_once else sum(fits)
    total *= 1 if abilities(cls).several_targets else len(shape.target.columns)
    policy = algorithm.policy
    if policy.calibration != "none" or policy.tunes_threshold:
        total *= policy.folds
    return total + len(family) * (1e-3 + shape.new * shape.outputs * 1e-7)


def megabytes(algorithm: Algorithm, shape: Shape) -> int:
    """Beyond the interpreter: copies of the table, and what the largest kinds of model add."""
    cells = 6.0 * (shape.rows + shape.new) * shape.columns
    match stem(algorithm.estimator):
        case "SVC" | "SVR":
            cells += min(2 * shape.rows**2, 2e8)
        case "RandomForest" | "ExtraTrees":
            trees = max(algorithm.parts(s)[1].get("n_estimators", 100) for s in algorithm.settings)
            cells += trees * shape.rows * (8 + shape.outputs)
        case "HistGradientBoosting":
            cells += 31 * 640 * shape.columns
    return round(cells * 8e-6) + 1
