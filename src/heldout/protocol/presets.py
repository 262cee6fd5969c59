"""The algorithms that go by a name, their grids, and which of them run by default."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from heldout.protocol.costs import Shape, units_in
from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.minibatch import unsupported

Grid = dict[str, Any] | list[dict[str, Any]]


@dataclass(frozen=True)
class Preset:
    """Classes are named within scikit-learn; an empty name means that there is none.

    `grids` gives the usual grid and then ever leaner ones for large tables, from the table's shape
    and the order of magnitude of a numeric target. `capacity` is the parameter that leads from
    underfitting to overfitting.
    """

    classifier: str
    regressor: str
    capacity: str | None
    grids: Callable[[Shape, float], list[Grid]]
    params: Setting = field(default_factory=dict)
    scale_target: bool = False

    def estimator(self, task: str) -> str | None:
        name = self.regressor if task == "regression" else self.classifier
        return f"sklearn.{name}" if name else None


def _powers(low: int, high: int) -> list[float]:
    return [10**exponent for exponent in range(low, high + 1)]


def _rounded(*values: float) -> list[float]:
    return [float(f"{value:.2g}") for value in values]


def _logistic(shape: Shape, _: float) -> list[Grid]:
    ridge = {"C": _powers(-4 if shape.columns > 200 else -2, 3), "l1_ratio": [0]}
    return [[ridge, {"C": [0.03, 0.1, 0.3, 1, 10], "l1_ratio": [1]}], ridge]


def _lasso(shape: Shape, magnitude: float) -> list[Grid]:
    shares = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
    alphas = _rounded(*(magnitude * share for share in shares))
    return [{"alpha": alphas[3:] if shape.columns > shape.rows else alphas}]


def _knn(shape: Shape, _: float) -> list[Grid]:
    grid = {"n_neighbors": [1, 3, 5, 9, 15, 25, 45, 75], "weights": ["uniform", "distance"]}
    return [grid | {"p": [1, 2]}, grid]


def _svm(shape: Shape, _: float) -> list[Grid]:
    gammas = _rounded(*(share / shape.columns for share in (0.04, 0.2, 1, 5)))
    return [{"C": _powers(-1, 2), "gamma": gammas}, {"C": [1, 10], "gamma": gammas[2:]}]


def _forest(shape: Shape, _: float) -> list[Grid]:
    usual = {"max_features": ["sqrt"], "min_samples_leaf": [1, 5], "n_estimators": [300]}
    fewer = usual | {"n_estimators": [100]}
    return [
        usual | {"max_features": ["sqrt", 0.5]},
        usual,
        fewer,
        fewer | {"min_samples_leaf": [5]},
    ]


def _boosting(shape: Shape, _: float) -> list[Grid]:
    # The default of 20 rows a leaf would allow a small table hardly any split.
    leaf = {"min_samples_leaf": [max(2, min(20, shape.rows // 15))]}
    usual = {"max_iter": [10, 25, 50, 100, 200, 400], "max_leaf_nodes": [4, 31]} | leaf
    shorter = usual | {"max_iter": [10, 25, 50, 100, 200]}
    shortest = {"learning_rate": [0.2], "max_iter": [10, 25, 50, 100]} | leaf
    return [usual, shorter, shorter | {"max_leaf_nodes": [31]}, shortest]


def _sgd(shape: Shape, _: float) -> list[Grid]:
    losses = ["log_loss", "hinge", "modified_huber"]
    if shape.task == "regression":
        losses = ["squared_error", "huber", "epsilon_insensitive"]
    usual = {"loss": losses, "batch_size": [1, 32], "alpha": _powers(-4, -1)}
    lean = {"loss": losses, "batch_size": [256], "alpha": [0.0001, 0.01], "max_iter": [2, 5, 10]}
    return [usual | {"max_iter": [5, 10, 20, 40, 80]}, lean]


def _mlp(shape: Shape, _: float) -> list[Grid]:
    epochs = [25, 50, 100, 200, 400]
    usual = {"hidden_layer_sizes": [[32], [128]], "alpha": [0.001, 1], "max_iter": epochs}
    one = {"hidden_layer_sizes": [[128]]}
    return [usual, one | {"max_iter": epochs[:4]}, one | {"max_iter": [3, 5, 10, 20]}]


# From the simplest to the most flexible: this order settles ties between algorithms.
PRESETS = {
    "linear": Preset("", "linear_model.LinearRegression", None, lambda *_: [{}]),
    "logistic": Preset("linear_model.LogisticRegression", "", "C", _logistic, {"max_iter": 1000}),
    "ridge": Preset(
        "linear_model.RidgeClassifier",
        "linear_model.Ridge",
        "alpha",
        lambda *_: [{"alpha": _powers(-3, 5)}],
    ),
    "lasso": Preset("", "linear_model.Lasso", "alpha", _lasso, {"max_iter": 5000}),
    "sgd": Preset(
        "linear_model.SGDClassifier",
        "linear_model.SGDRegressor",
        "max_iter",
        _sgd,
        {"tol": None},
        scale_target=True,
    ),
    "tree": Preset(
        "tree.DecisionTreeClassifier",
        "tree.DecisionTreeRegressor",
        "max_depth",
        lambda *_: [
            {"max_depth": [1, 2, 3, 5, 8, 12, None], "min_samples_leaf": [1, 5, 20]},
            {"max_depth": [4, 8, 16], "min_samples_leaf": [20]},
        ],
    ),
    "knn": Preset(
        "neighbors.KNeighborsClassifier", "neighbors.KNeighborsRegressor", "n_neighbors", _knn
    ),
    "svm": Preset("svm.SVC", "svm.SVR", "C", _svm, scale_target=True),
    "forest": Preset(
        "ensemble.RandomForestClassifier",
        "ensemble.RandomForestRegressor",
        "min_samples_leaf",
        _forest,
    ),
    "boosting": Preset(
        "ensemble.HistGradientBoostingClassifier",
        "ensemble.HistGradientBoostingRegressor",
        "max_iter",
        _boosting,
        {"early_stopping": False},
    ),
    "mlp": Preset(
        "neural_network.MLPClassifier",
        "neural_network.MLPRegressor",
        "max_iter",
        _mlp,
        scale_target=True,
    ),
}

# The first of each is never left out for its cost.
DEFAULT_CLASSIFIERS = ("logistic", "knn", "svm", "forest", "boosting")
DEFAULT_REGRESSORS = ("ridge", "lasso", "knn", "svm", "forest", "boosting")

# Whether a larger value makes a model more flexible (1) or less (-1).
FLEXIBILITY = {
    **dict.fromkeys(("k", "n_components", "C", "gamma", "degree", "hidden_layer_sizes"), 1),
    **dict.fromkeys(("alpha", "n_neighbors", "min_samples_leaf", "l2_regularization"), -1),
    **dict.fromkeys(("max_depth", "max_leaf_nodes", "learning_rate"), 1),
    **dict.fromkeys(("max_iter", "n_estimators"), 1),
}


def settled_by(params: Setting) -> set[str]:
    """What leaves a preset's grid: the parameters that are fixed, and those that they rule out."""
    ruled_out = {
        "l1_ratio": "solver" in params or "penalty" in params,
        "gamma": params.get("kernel") == "linear",
        "batch_size": bool(unsupported(params)),
    }
    return {*params, *(name for name in ruled_out if ruled_out[name])}


def flexibility(setting: Setting) -> tuple[float, ...]:
    """A key that sorts settings from the simplest to the most flexible."""
    values = {key.replace("__", ".").rpartition(".")[2]: setting[key] for key in sorted(setting)}
    return tuple(sign * _size(values.get(name, 0)) for name, sign in FLEXIBILITY.items())


def _size(value: Any) -> float:
    try:
        return float("inf") if value is None else units_in(value)
    except (TypeError, ValueError):
        return 0.0
