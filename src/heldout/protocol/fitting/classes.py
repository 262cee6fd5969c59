"""Estimator classes: how they are found, what they accept, and how they are built."""

import inspect
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from heldout.errors import HeldoutError, suggest
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.penalties import respelt
from heldout.stats.predictions import Target


def load(path: str) -> Any:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
    except Exception as error:
        raise HeldoutError(
            f"{path} cannot be imported: {error}",
            "Write it as `module.Class`; install the module, or put its file in the study.",
        ) from None
    found = getattr(module, name, None)
    if not inspect.isclass(found) or not hasattr(found, "fit"):
        classes = [key for key, value in vars(module).items() if hasattr(value, "fit")]
        raise HeldoutError(
            f"{module_name} has no estimator class {name!r}.", suggest(name, classes)
        )
    return found


def kind(cls: Any) -> str:
    """The name under which tables list a class: only scikit-learn's own, never a subclass."""
    return str(cls.__name__) if cls.__module__.startswith("sklearn.") else ""


@cache
def defaults(cls: Any) -> Setting:
    parameters = inspect.signature(cls).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


def arguments(algorithm: Algorithm, setting: Setting, target: Target) -> Setting:
    """What the estimator is built with, under one setting."""
    cls, given = load(algorithm.estimator), algorithm.parts(setting)[1]
    if given.get("random_state") is None and "random_state" in defaults(cls):
        given["random_state"] = algorithm.seed
    if isinstance(weights := given.get("class_weight"), dict):
        given["class_weight"] = {_code(name, target): weight for name, weight in weights.items()}
    if "n_jobs" in given:
        # Jobs are the parallelism, and threads would add their sums in any order.
        given["n_jobs"] = None if kind(cls) else 1
    if kind(cls).startswith("SGD") and given.get("batch_size") == 1:
        del given["batch_size"]
    if kind(cls) == "LogisticRegression":
        return respelt(given, defaults(cls), target)
    return given


def _code(name: Any, target: Target) -> int:
    """Estimators see classes as numbers; users write them as they are in the table."""
    if str(name) not in target.classes:
        raise HeldoutError(
            f"`class_weight` names the unknown class {name!r}.", suggest(str(name), target.classes)
        )
    return target.classes.index(str(name))


def build(cls: Any, given: Setting, seed: int) -> Any:
    """An estimator in which every draw is seeded, those of the estimators inside it too."""
    estimator = cls(**{key: value for key, value in given.items() if "__" not in key})
    if inner := {key: value for key, value in given.items() if "__" in key}:
        estimator.set_params(**inner)
    if not kind(cls) and hasattr(estimator, "get_params"):
        params = estimator.get_params()
        unseeded = [k for k in params if k.split("__")[-1] == "random_state" and params[k] is None]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
    return estimator


@dataclass(frozen=True)
class Abilities:
    """What a class says of itself; `role` is None if it does not say."""

    role: str | None = None
    several_targets: bool = False
    missing_values: bool = False


@cache
def abilities(cls: Any) -> Abilities:
    try:
        tags = cls().__sklearn_tags__()
    except Exception:
        # It has no tags, or cannot be built without its parameters.
        return Abilities()
    several = tags.target_tags.multi_output
    if tags.estimator_type == "classifier":
        several = tags.classifier_tags.multi_label and hasattr(cls, "predict_proba")
    return Abilities(tags.estimator_type, several, tags.input_tags.allow_nan)
