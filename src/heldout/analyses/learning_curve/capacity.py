"""The parameter that leads an algorithm from underfitting to overfitting, and its loss."""

import numpy as np

from heldout.learners import learner_for
from heldout.learners.algorithm import Algorithm, Setting
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Target

EPOCHS = ("max_iter", "n_estimators")
# Whole numbers whose whole range, from 1, is worth seeing.
COUNTS = (*EPOCHS, "n_neighbors", "max_depth", "min_samples_leaf")
STEPS, LEAST_TOP, MOST_VALUES = 12, 20, 25


def capacity_path(algorithm: Algorithm, best: Setting) -> tuple[str, list[float]] | None:
    """That of the preset with the same class, or else the first numeric parameter swept."""
    if algorithm.is_ensemble:
        return None
    learner = learner_for(algorithm)
    for name in filter(None, [learner.capacity if learner else None, *sorted(best)]):
        given = [(algorithm.params | setting).get(name) for setting in algorithm.settings]
        values = sorted(
            {v for v in given if isinstance(v, int | float) and not isinstance(v, bool)}
        )
        own = [best[name]] if best.get(name) in values else []
        if name in COUNTS and (values or name not in EPOCHS):
            # Past the chosen value too, where overfitting would show.
            top = max([*values, *(2 * value for value in own), LEAST_TOP])
            ladder = np.geomspace(1, top, STEPS if name != "min_samples_leaf" else STEPS // 2)
            return name, sorted({*ladder.round().astype(int).tolist(), *own})
        if len(values) >= 3 and name != "random_state":
            return name, sorted({*values[:: -(-len(values) // MOST_VALUES)], *own})
    return None


def losses_for(parameter: str, target: Target) -> list[Metric]:
    """In order of preference. Neighbours and trees give probabilities of 0, which rule out logs."""
    names = ["log_loss" if parameter in EPOCHS else "brier", "hinge", "zero_one_loss"]
    return [primary_metric(n, target) for n in (["mse"] if target.is_regression else names)]
