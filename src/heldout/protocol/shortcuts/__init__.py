"""Ways to get the answers of plain fitting with less work, by the estimator's class."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.classes import defaults, kind
from heldout.protocol.fitting.inner import fit_estimator
from heldout.protocol.fitting.problem import Problem
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


@dataclass(frozen=True)
class Shortcut:
    """Predicts for a family of settings that differ only in the parameters `shared`.

    The function `module.function` in this package takes the class, the settings (complete with
    their defaults), the problem, the new rows and what the metric needs. It returns predictions
    for each setting, or an empty list to step aside. With `fits_once`, a family costs about as
    much as its dearest setting.
    """

    function: str
    shared: tuple[str, ...]
    fits_once: bool = True

    def __call__(
        self, cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
    ) -> list[Predictions]:
        if problem.has_one_class:
            return []
        complete = [defaults(cls) | setting for setting in family]
        return list(_find(self.function)(cls, complete, problem, new, needs))


FORESTS = "RandomForestClassifier RandomForestRegressor ExtraTreesClassifier ExtraTreesRegressor"

_BY_CLASSES = {
    "KNeighborsClassifier KNeighborsRegressor": Shortcut(
        "neighbours.vote", ("n_neighbors", "weights")
    ),
    "Ridge RidgeClassifier": Shortcut("linear.ridge", ("alpha",)),
    "Lasso ElasticNet": Shortcut("linear.lasso", ("alpha",), fits_once=False),
    "LogisticRegression": Shortcut("logistic.path", ("C", "alpha"), fits_once=False),
    "SVC SVR": Shortcut("kernels.machines", ("gamma", "epsilon", "C"), fits_once=False),
    FORESTS: Shortcut("forests.prefixes", ("n_estimators",)),
    "HistGradientBoostingClassifier HistGradientBoostingRegressor": Shortcut(
        "stages.boost", ("max_iter",)
    ),
    "GradientBoostingClassifier GradientBoostingRegressor": Shortcut(
        "stages.boost", ("n_estimators",)
    ),
    "MLPClassifier MLPRegressor": Shortcut("stages.network", ("max_iter",)),
    "SGDClassifier SGDRegressor": Shortcut("descent.epochs", ("max_iter",)),
}
SHORTCUTS = {name: entry for names, entry in _BY_CLASSES.items() for name in names.split()}


def shortcut_for(cls: Any) -> Shortcut | None:
    return SHORTCUTS.get(kind(cls))


def fit_quickly(cls: Any, given: Setting, problem: Problem) -> Any:
    """One fitted estimator, the same as plain fitting gives."""
    if kind(cls) in FORESTS.split():
        return _find("forests.grow")(cls, defaults(cls) | given, problem)
    return fit_estimator(cls, given, problem)


def _find(path: str) -> Callable[..., Any]:
    """Imported on first use, since each brings in its own part of scikit-learn."""
    module, _, name = path.partition(".")
    function: Callable[..., Any] = getattr(import_module(f"{__name__}.{module}"), name)
    return function
