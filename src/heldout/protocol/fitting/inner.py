"""Estimators that split their own rows, kept from splitting a group or reversing time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.pipeline import Pipeline

from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.learners.outputs import sklearn_name
from heldout.protocol.fitting.estimators import components, parameters
from heldout.protocol.fitting.libraries import ConsecutiveClasses, library_of
from heldout.protocol.splits import folds, hold_out
from heldout.seeds import derive_seed
from heldout.stats.arrays import Array

# Histogram boosting's `early_stopping="auto"` begins above this many rows.
AUTOMATIC_STOPPING = 10_000
GRADIENT_BOOSTING = (GradientBoostingClassifier, GradientBoostingRegressor)


def fit_estimator(algorithm: Algorithm, table: Table, x: Any, y: Array, estimator: Any) -> Any:
    """Plain fitting. Unless the rows are independent, inner splits are drawn by unit and time."""
    seed, gap = derive_seed(algorithm.seed, "inner"), algorithm.gap
    if table.units.kind != "row" or table.units.time is not None:
        direct = list(_given_every_row(estimator)) if len(y) == len(table) else []
        for part in filter(_cross_validates, direct):
            count = getattr(part.cv, "n_splits", part.cv if isinstance(part.cv, int) else 5)
            part.cv = [(split.fit, split.score) for split in folds(table, count, seed, gap)]
        if direct and _takes_validation_rows(estimator) and _stops_early(estimator, len(y)):
            share = estimator.validation_fraction
            split = hold_out(table, share if share < 1 else share / len(y), seed, gap)
            held = {"X_val": x.take(split.score, axis=0), "y_val": y[split.score]}
            estimator.set_params(early_stopping=True)
            return estimator.fit(x.take(split.fit, axis=0), y[split.fit], **held)
    if table.schema.target.is_multiclass and not np.bincount(y).all():
        libraries = map(library_of, components(estimator))
        if any(library and library.needs_consecutive_classes for library in libraries):
            estimator = ConsecutiveClasses(estimator)
    estimator.fit(x, y)
    return estimator


def refuse_own_splits(estimator: Any, table: Table, resampled: bool) -> None:
    """Some estimators split rows at random and take no split from outside."""
    if table.units.kind != "group" and table.units.time is None:
        return
    direct = [] if resampled else list(_given_every_row(estimator))
    for part in components(estimator):
        params, ours = parameters(part), any(part is other for other in direct)
        validated = ours and part is estimator and _takes_validation_rows(part)
        if params.get("probability") is True:
            key, remedy = "probability", "Remove it, and set `decision.calibration: sigmoid`."
        elif _cross_validates(part) and not ours:
            key, remedy = "cv", "Use it without cross-validation, and sweep its parameters."
        elif _stops_early(part, len(table)) and not validated:
            key, remedy = "early_stopping", "Set it to false, and sweep `max_iter`."
        elif isinstance(part, GRADIENT_BOOSTING) and part.n_iter_no_change:
            key, remedy = "n_iter_no_change", "Remove it, and sweep `n_estimators`."
        else:
            continue
        broken = "groups" if table.units.kind == "group" else "the order in time"
        raise HeldoutError(
            f"`{key}: {params[key]}` of {type(part).__name__} splits rows at random, which breaks "
            f"{broken}.",
            remedy,
        )


def _given_every_row(estimator: Any) -> Iterator[Any]:
    """The estimator and, in a pipeline, the steps before any sampler."""
    yield estimator
    for _, step in estimator.steps if isinstance(estimator, Pipeline) else ():
        if hasattr(step, "fit_resample"):
            return
        yield from _given_every_row(step)


def _cross_validates(part: Any) -> bool:
    cv = parameters(part).get("cv", "") if hasattr(part, "fit") else ""
    return isinstance(cv, int | None) or hasattr(cv, "get_n_splits")


def _stops_early(part: Any, rows: int) -> bool:
    params = parameters(part)
    stopping = params.get("early_stopping")
    stops = rows > AUTOMATIC_STOPPING if stopping == "auto" else stopping
    return bool(stops and params.get("validation_fraction", 0) is not None)


def _takes_validation_rows(estimator: Any) -> bool:
    return sklearn_name(estimator).startswith("HistGradientBoosting")
