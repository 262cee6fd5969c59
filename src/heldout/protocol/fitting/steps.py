"""Optional steps between the encoded columns and the estimator."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.classes import build, defaults, kind, load
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target


@dataclass(frozen=True)
class StepPreset:
    """`size` is the parameter that says how many columns come out."""

    estimator: str
    size: str
    params: Setting = field(default_factory=dict)


STEPS = {
    "select": StepPreset("sklearn.feature_selection.SelectKBest", "k"),
    "pca": StepPreset("sklearn.decomposition.PCA", "n_components", {"n_components": 0.95}),
    "nmf": StepPreset("sklearn.decomposition.NMF", "n_components", {"n_components": 10}),
}


def fit_steps(
    algorithm: Algorithm, params: list[Setting], x: Array, y: Array, target: Target
) -> tuple[list[Any], Array]:
    """The fitted transformers, and `x` after them."""
    fitted = []
    for step, given in zip(algorithm.steps, params, strict=True):
        cls = load(step.estimator)
        if kind(cls) == "NMF" and algorithm.preprocess == "standard":
            # Centred columns are negative, which NMF cannot factor.
            fitted.append(load("sklearn.preprocessing.MinMaxScaler")(clip=True))
            x = fitted[-1].fit_transform(x)
        seeded = {"random_state": algorithm.seed} if "random_state" in defaults(cls) else {}
        transformer = build(cls, seeded | given, algorithm.seed)
        if step.estimator == STEPS["select"].estimator:
            x = _fit_selector(transformer, x, y, target).transform(x)
        else:
            x = transformer.fit_transform(x, y)
        fitted.append(transformer)
    return fitted, np.ascontiguousarray(x)


def _fit_selector(selector: Any, x: Array, y: Array, target: Target) -> Any:
    """Rank columns by their F statistic; with several targets, by its mean over them."""
    from sklearn.feature_selection import f_classif, f_regression

    test = f_regression if target.task == "regression" else f_classif
    varies = np.ptp(x, axis=0) > 0
    statistics = np.full(x.shape[1], np.nan)
    columns = [column for column in y.reshape(len(y), -1).T if np.ptp(column)]
    statistics[varies] = np.mean([test(x[:, varies], column)[0] for column in columns], axis=0)
    selector.score_func = lambda *_: statistics
    selector.fit(x, y.reshape(len(y), -1)[:, 0])
    # A saved model must hold no function of ours.
    selector.score_func = test
    return selector
