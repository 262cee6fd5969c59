"""What XGBoost, LightGBM and CatBoost need that scikit-learn's conventions do not cover."""

import io
import re
import warnings
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from heldout.learners.algorithm import Setting
from heldout.stats.arrays import Array


@dataclass(frozen=True)
class Library:
    """`seed` and `threads` list a parameter's names; the first is set if none is given.

    `quiet` holds the values that stop logs and stray files, by the names that would override each.
    `unused` matches the message with which a fit names the parameters that it does not know.
    """

    seed: tuple[str, ...]
    threads: tuple[str, ...]
    quiet: dict[tuple[str, ...], Any] = field(default_factory=dict)
    unused: str | None = None
    forbidden_in_names: str = ""
    needs_consecutive_classes: bool = False

    def changes(self, params: Setting, seed: int) -> Setting:
        given = {key for key, value in params.items() if value is not None}
        defaults = {self.seed: seed % 2**31} | self.quiet
        changes = {names[0]: value for names, value in defaults.items() if given.isdisjoint(names)}
        return changes | dict.fromkeys(given.intersection(self.threads) or self.threads[:1], 1)


LIBRARIES = {
    "xgboost": Library(
        ("random_state", "seed"),
        ("n_jobs", "nthread"),
        unused=r"Parameters: \{ (.*) \} are not used",
        forbidden_in_names="[]<",
        needs_consecutive_classes=True,
    ),
    "lightgbm": Library(
        ("random_state", "seed", "random_seed"),
        ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads"),
        {("verbose", "verbosity"): -1},
        unused=r"Unknown parameter: (\S+)",
        forbidden_in_names='[]{}":,',
    ),
    "catboost": Library(
        ("random_seed", "random_state"),
        ("thread_count",),
        {
            ("silent", "verbose", "verbose_eval", "logging_level"): True,
            ("allow_writing_files", "train_dir"): False,
        },
    ),
}


def library_of(source: Any) -> Library | None:
    cls = source if isinstance(source, type) else type(source)
    packages = (ancestor.__module__.partition(".")[0] for ancestor in cls.__mro__)
    return next((LIBRARIES[name] for name in packages if name in LIBRARIES), None)


def unused_parameters(estimator: Any) -> list[str]:
    """A library that takes any keyword tells only when fitting, so one tree is fitted to noise."""
    library = library_of(estimator)
    if not library or not library.unused:
        return []
    params = estimator.get_params()
    if params.keys() <= {*type(estimator)().get_params(), *library.threads, "verbose"}:
        return []
    # Lists and mappings may describe the user's columns, which the noise lacks.
    scalars = {k: v for k, v in params.items() if isinstance(v, str | int | float)}
    scalars = {k: v for k, v in scalars.items() if k not in ("verbose", "verbosity")}
    trial = type(estimator)(**scalars | {"n_estimators": 1, "verbosity": 1})
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(io.StringIO()) as log:
        warnings.simplefilter("always")
        # Any other fault is reported by the sweep, which has the real rows.
        with suppress(Exception):
            trial.fit(np.random.default_rng(0).random((40, 2)), np.arange(40) % 2)
    text = "\n".join([log.getvalue(), *(str(warning.message) for warning in caught)])
    return sorted(set(re.findall(r"\w+", " ".join(re.findall(library.unused, text)))))


class ConsecutiveClasses(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Numbers the classes from 0 for a classifier that refuses rows which lack one."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, x: Any, y: Array) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator.fit(x, codes)
        return self

    def predict(self, x: Any) -> Any:
        return self.classes_[self.estimator.predict(x)]

    @property
    def predict_proba(self) -> Any:
        return self.estimator.predict_proba
