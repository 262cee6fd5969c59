"""Every number of rounds or epochs from the longest fit."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.inner import fit_estimator
from heldout.protocol.fitting.problem import Problem, classified, read
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


def boost(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    """Early stopping ends every longer fit at the same round, so it needs no care."""
    key = "max_iter" if "max_iter" in family[0] else "n_estimators"
    rounds = {setting[key] for setting in family}
    if len(rounds) < 2:
        return []
    model = fit_estimator(cls, family[0] | {key: max(rounds)}, problem)
    regression = problem.target.task == "regression"

    def predictions(values: Array) -> Predictions:
        if regression:
            return Predictions(values)
        return classified(values, model.classes_, problem.target, True)

    stages = model.staged_predict(new) if regression else model.staged_predict_proba(new)
    answers = {}
    for done, values in enumerate(stages, start=1):
        if done in rounds:
            answers[done] = predictions(values)
    last = predictions(values)
    return [answers.get(setting[key], last) for setting in family]


def network(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    """Predict from inside the training loop.

    `partial_fit` would be public, but it reseeds the shuffling and so trains another network.
    """
    params, epochs = family[0], {setting["max_iter"] for setting in family}
    if len(epochs) < 2 or params["solver"] == "lbfgs" or params["early_stopping"]:
        return []
    model = cls(**params | {"max_iter": max(epochs)})
    end_epoch = model._update_no_improvement_count
    answers = {}

    def observe(*given: Any) -> None:
        end_epoch(*given)
        if model.n_iter_ in epochs:
            answers[model.n_iter_] = read(model, new, problem.target, needs)

    model._update_no_improvement_count = observe
    # Stopping at a number of epochs is the point here.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(problem.x, problem.y)
    answers[model.n_iter_] = read(model, new, problem.target, needs)
    return [answers[min(setting["max_iter"], model.n_iter_)] for setting in family]
