"""Estimators that split their own rows, kept from splitting a group or reversing time."""

from collections import deque
from typing import Any

from heldout.errors import HeldoutError
from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.classes import build, defaults, kind
from heldout.protocol.fitting.minibatch import in_batches, train
from heldout.protocol.fitting.problem import Problem
from heldout.protocol.splits import folds, hold_out
from heldout.seeds import derive_seed
from heldout.stats.units import Units

# Histogram boosting's `early_stopping="auto"` begins above this many rows.
AUTOMATIC_STOPPING = 10_000


def fit_estimator(cls: Any, given: Setting, problem: Problem) -> Any:
    """Plain fitting. Unless the rows are independent, inner splits are drawn by unit and time."""
    if in_batches(cls, given):
        return deque(train(cls, given, problem), maxlen=1).pop()
    x, y, units = problem.x, problem.y, problem.rows.units
    estimator = build(cls, given, problem.seed)
    if units.kind == "row" and units.time is None:
        estimator.fit(x, y)
        return estimator
    params, seed = defaults(cls) | given, derive_seed(problem.seed, "inner")
    if "cv" in params and isinstance(params["cv"], int | None):
        splits = folds(problem.rows, params["cv"] or 5, seed, problem.gap)
        estimator.cv = [(split.fit, split.score) for split in splits]
    if kind(cls).startswith("HistGradientBoosting") and _stops_early(params, len(x)):
        share = params["validation_fraction"]
        split = hold_out(problem.rows, share if share < 1 else share / len(x), seed, problem.gap)
        estimator.early_stopping = True
        return estimator.fit(x[split.fit], y[split.fit], X_val=x[split.score], y_val=y[split.score])
    estimator.fit(x, y)
    return estimator


def _stops_early(params: Setting, rows: int) -> bool:
    stopping = params["early_stopping"]
    stops = rows > AUTOMATIC_STOPPING if stopping == "auto" else stopping
    return bool(stops and params["validation_fraction"] is not None)


def refuse_own_splits(estimator: Any, units: Units) -> None:
    """Some estimators split rows at random and take no split from outside."""
    if (units.kind != "group" and units.time is None) or not hasattr(estimator, "get_params"):
        return
    params = estimator.get_params()
    for key, value in params.items():
        owner, _, name = key.rpartition("__")
        cls = type(params[owner] if owner else estimator)
        ancestors = " ".join(kind(ancestor) for ancestor in cls.__mro__).split()
        if name == "probability" and value is True:
            remedy = "Remove it, and set `decision.calibration: sigmoid`."
        elif name == "cv" and owner and isinstance(value, int | None):
            remedy = "Use the inner estimator without cross-validation, and sweep its parameters."
        elif name == "early_stopping" and value and (owner or not _takes_our_split(cls)):
            remedy = "Set it to false, and sweep `max_iter`."
        elif name == "n_iter_no_change" and value and "BaseGradientBoosting" in ancestors:
            remedy = "Remove it, and sweep `n_estimators`."
        else:
            continue
        broken = "groups" if units.kind == "group" else "the order in time"
        raise HeldoutError(
            f"`{key}: {value}` splits rows at random, which breaks {broken}.", remedy
        )


def _takes_our_split(cls: Any) -> bool:
    return kind(cls).startswith("HistGradientBoosting")
