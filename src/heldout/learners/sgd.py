"""Stochastic gradient descent: scikit-learn's row by row, or ours with a `batch_size` above 1."""

from dataclasses import fields
from typing import Any

from heldout.errors import HeldoutError
from heldout.learners import minibatch
from heldout.learners.algorithm import Setting
from heldout.learners.epochs import fit_longest_first
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData, powers_of_ten
from heldout.stats.predictions import Predictions, Target

BATCH_PARAMETERS = [field.name for field in fields(minibatch.MiniBatchSGD)]
BATCH_CHOICES: dict[str, list[Any]] = {
    "loss": [*minibatch.SLOPES],
    "learning_rate": [*minibatch.SCHEDULES],
    "penalty": ["l2"],
    "tol": [None],
}


def _grids(shape: DataShape) -> list[Grid]:
    losses = ["log_loss", "hinge", "modified_huber"]
    if shape.target.is_regression:
        losses = ["squared_error", "huber", "epsilon_insensitive"]
    usual = {"loss": losses, "batch_size": [1, 32], "alpha": powers_of_ten(-4, -1)}
    lean = {"loss": losses, "batch_size": [256], "alpha": [0.0001, 0.01], "max_iter": [2, 5, 10]}
    return [usual | {"max_iter": [5, 10, 20, 40, 80]}, lean]


def _unsupported_in_batches(given: Setting) -> list[str]:
    free = set(BATCH_PARAMETERS) - set(BATCH_CHOICES)
    return [k for k, v in given.items() if k not in free and v not in BATCH_CHOICES.get(k, [])]


def _adapt(cls: Any, given: Setting, target: Target) -> tuple[Any, Setting]:
    if not isinstance(size := given.get("batch_size", 1), int) or size < 1:
        raise HeldoutError(f"`batch_size` cannot be {size!r}.", "Give a whole number of rows.")
    if size == 1:
        return cls, {key: value for key, value in given.items() if key != "batch_size"}
    for key in _unsupported_in_batches(given):
        raise HeldoutError(
            f"`{key}: {given[key]}` does not work with mini-batches.", "Set `batch_size: 1`."
        )
    params = vars(cls()) | given
    ours = minibatch.MiniBatchRegressor if target.is_regression else minibatch.MiniBatchClassifier
    return ours, {key: params[key] for key in BATCH_PARAMETERS}


def _seconds(params: Setting, s: DataShape) -> float:
    epochs = params["max_iter"] if params.get("tol") is None else min(params["max_iter"], 30)
    if "batch_size" in params:
        per_batch = 2e-5 + s.columns * s.outputs * 3e-9
        return float(epochs * (s.rows / params["batch_size"] * per_batch + s.cells * 4e-9))
    return float(epochs * s.outputs * (s.rows * 8e-8 + s.cells * 3e-9))


def _share_epochs(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    longest = max(models, key=lambda model: model.max_iter)
    if not isinstance(longest, minibatch.MiniBatchSGD):
        return fit_longest_first(models, train, new)
    stops, epochs = [model.max_iter for model in models], longest.epochs(train.x, train.y)
    answers = {epoch: train.outputs.read(longest, new) for epoch in epochs if epoch in stops}
    return [answers[stop] for stop in stops]


SGD = Learner(
    estimators={
        "classifier": "sklearn.linear_model.SGDClassifier",
        "regressor": "sklearn.linear_model.SGDRegressor",
    },
    params={"tol": None},
    scale_target=True,
    grids=_grids,
    ruled_out=lambda params: {"batch_size"} if _unsupported_in_batches(params) else set(),
    capacity="max_iter",
    seconds=_seconds,
    shortcut=Shortcut(_share_epochs, ("max_iter",)),
    adapt=_adapt,
)
