"""Shared work for estimators that train for `max_iter` epochs and cannot be read on the way."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from heldout.learners.learner import TrainingData
from heldout.stats.predictions import Predictions


def fit_longest_first(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    """Every limit beyond the epoch at which a run stops by itself gives the same model."""
    answers: dict[int, Predictions] = {}
    epochs = float("inf")
    # Stopping at a number of epochs is the point of such a grid.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for model in sorted(models, key=lambda model: -model.max_iter):
            if model.max_iter <= epochs:
                epochs = train.fit(model).n_iter_
                latest = train.outputs.read(model, new)
            answers[model.max_iter] = latest
    return [answers[model.max_iter] for model in models]
