"""Logistic regression, with parameters that mean the same in every version of scikit-learn.

Version 1.10 drops `penalty` and replaces `C` by its inverse `alpha`.
"""

from math import inf
from typing import Any

from heldout.errors import HeldoutError
from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData, powers_of_ten
from heldout.stats.predictions import Predictions, Target

PENALTIES: dict[str, Setting] = {
    "l1": {"l1_ratio": 1},
    "l2": {"l1_ratio": 0},
    "elasticnet": {},
    "none": {"l1_ratio": 0, "C": inf},
}
# liblinear is by far the quickest at L1, but penalises the intercept like any weight. On a
# constant column of 1,000 that penalty is a thousandth.
FREE_INTERCEPT = {"intercept_scaling": 1000}
# On less than this, a cold start costs little, and takes the very steps of a plain fit.
WARM_CELLS = 200_000


def _grids(shape: DataShape) -> list[Grid]:
    ridge = {"C": powers_of_ten(-4 if shape.columns > 200 else -2, 3), "l1_ratio": [0]}
    return [[ridge, {"C": [0.03, 0.1, 0.3, 1, 10], "l1_ratio": [1]}], ridge]


def _adapt(cls: Any, given: Setting, target: Target) -> tuple[Any, Setting]:
    penalty = str(given.get("penalty", "elasticnet")).lower()
    if penalty not in PENALTIES:
        raise HeldoutError(f"{penalty!r} is no penalty.", f"Use one of {', '.join(PENALTIES)}.")
    given = {key: value for key, value in given.items() if key != "penalty"} | PENALTIES[penalty]
    if "C" in given and "alpha" in given:
        raise HeldoutError("`C` and `alpha` set the same penalty.", "Keep one.")
    other, own = ("C", "alpha") if hasattr(cls(), "alpha") else ("alpha", "C")
    if other in given:
        value = given.pop(other)
        if not isinstance(value, int | float) or value < 0 or (other, value) == ("C", 0):
            raise HeldoutError(f"`{other}` cannot be {value!r}.", "Give a positive number.")
        given[own] = 1 / value if value else inf
    if given.get("solver", "auto") != "auto":
        return cls, given
    if given.get("l1_ratio") == 1 and len(target.classes) == 2:
        return cls, FREE_INTERCEPT | given | {"solver": "liblinear"}
    return cls, given | {"solver": "saga" if given.get("l1_ratio") else "lbfgs"}


def _seconds(params: Setting, s: DataShape) -> float:
    if params["solver"] in ("sag", "saga") or (params["l1_ratio"] and s.outputs > 1):
        return s.cells * s.outputs * 2e-6
    if params["l1_ratio"]:
        return s.cells * 2e-7
    return 30 * (s.cells * (1e-9 + s.outputs * 1e-10) + (s.rows + 3 * s.columns) * s.outputs * 2e-8)


def _follow_path(models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
    """Each penalty starts from the stronger one's solution."""
    model = models[0]
    key = "alpha" if hasattr(model, "alpha") else "C"
    values = [getattr(other, key) for other in models]
    if model.solver == "liblinear" or not (model.l1_ratio or train.x.size >= WARM_CELLS):
        return []
    answers: dict[float, Predictions] = {}
    for value in sorted(set(values), reverse=key == "alpha"):
        train.fit(model.set_params(warm_start=True, **{key: value}))
        if answers and model.n_iter_.max() >= model.max_iter:
            # Short of the optimum, the answer depends on the start.
            train.fit(model.set_params(warm_start=False))
        answers[value] = train.outputs.read(model, new)
    return [answers[value] for value in values]


LOGISTIC = Learner(
    estimators={"classifier": "sklearn.linear_model.LogisticRegression"},
    params={"max_iter": 1000},
    grids=_grids,
    ruled_out=lambda params: {"l1_ratio"} if params.keys() & {"solver", "penalty"} else set(),
    capacity="C",
    seconds=_seconds,
    shortcut=Shortcut(_follow_path, ("C", "alpha"), fits_once=False),
    adapt=_adapt,
)
