"""Unfitted estimators, built from a class or an object and one setting."""

import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from heldout.data.labels import find_label
from heldout.errors import HeldoutError, suggest
from heldout.learners import learner_for
from heldout.learners.algorithm import Algorithm, Setting
from heldout.protocol.fitting.libraries import library_of
from heldout.stats.predictions import Target

KEYED_BY_CLASS = ("class_weight", "class_weights", "sampling_strategy")


def _signature(cls: Any) -> Setting:
    """The constructor's parameters with their defaults; `**` if it takes any keyword."""
    parameters = inspect.signature(cls).parameters.values()
    return {"**" if p.kind == p.VAR_KEYWORD else p.name: p.default for p in parameters}


signature: Callable[[Any], Setting] = cache(_signature)


def parameters(source: Any) -> Setting:
    """An estimator's own parameters, or a class's defaults."""
    if isinstance(source, type):
        return signature(source)
    if hasattr(source, "get_params"):
        return dict(source.get_params(deep=False))
    return {key: getattr(source, key) for key in signature(type(source)) if hasattr(source, key)}


def components(value: Any) -> Iterator[Any]:
    """An estimator, and the estimators and splitters inside it at any depth."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from components(item)
    elif not isinstance(value, type) and (hasattr(value, "fit") or hasattr(value, "get_n_splits")):
        yield value
        if not isinstance(value, FrozenEstimator):
            yield from components(list(parameters(value).values()))


def arguments(algorithm: Algorithm, setting: Setting, target: Target) -> tuple[Any, Setting]:
    """The class or object to build from, and the parameters to give it."""
    source, learner = algorithm.source(algorithm.estimator), learner_for(algorithm)
    given = algorithm.value(algorithm.parts(setting)[1])
    if learner and learner.adapt and isinstance(source, type):
        return learner.adapt(source, given, target)
    return source, given


def build_estimator(algorithm: Algorithm, setting: Setting, target: Target) -> Any:
    return build(*arguments(algorithm, setting, target), algorithm.seed, target)


def build(source: Any, given: Setting, seed: int, target: Target) -> Any:
    """A new estimator, seeded and on one thread throughout. `source` is left untouched."""
    if not hasattr(source, "fit"):
        raise HeldoutError(
            f"{getattr(source, '__name__', type(source).__name__)} has no `fit` method.",
            "Name an estimator's class, or an estimator object such as a pipeline.",
        )
    given = {key.replace(".", "__"): _unfitted_copy(value) for key, value in given.items()}
    if isinstance(source, type):
        known = signature(source)
        own = {key: given.pop(key) for key in list(given) if "__" not in key}
        if "random_state" in known and own.get("random_state") is None and not library_of(source):
            own["random_state"] = seed
        estimator = source(**{key: _checked(source, known, key, own[key]) for key in own})
    else:
        estimator = _unfitted_copy(source)
    # A step is replaced before its parameters are set.
    for key in sorted(given, key=lambda key: key.count("__")):
        _assign(estimator, key, given[key])
    for part in components(estimator):
        _update(part, _conventions(part, seed, target))
    return estimator


def _unfitted_copy(value: Any) -> Any:
    try:
        return clone(value, safe=False)
    except RuntimeError:
        # `clone` refuses a constructor that copies its parameters, as CatBoost's does.
        return deepcopy(value)


def _assign(estimator: Any, key: str, value: Any) -> None:
    name, _, rest = key.partition("__")
    reported = estimator.get_params() if hasattr(estimator, "get_params") else {}
    known = signature(type(estimator)) | reported
    if not rest:
        _update(estimator, {name: _checked(type(estimator), known, name, value)})
    elif hasattr(reported.get(name), "get_params"):
        _assign(reported[name], rest, value)
    else:
        inside = [other for other in reported if hasattr(reported[other], "get_params")]
        raise HeldoutError(
            f"{type(estimator).__name__} has no part {name!r}.",
            suggest(name, inside) if inside else f"Add {name} to `steps`.",
        )


def _checked(cls: type, known: Setting, key: str, value: Any) -> Any:
    """YAML has no tuples, so a list becomes one where the default is one."""
    if key not in known and "**" not in known:
        nested = [other for other in known if other.endswith(f"__{key}")]
        remedy = f"Did you mean {nested[0]!r}?" if nested else suggest(key, known)
        raise HeldoutError(f"{cls.__name__} has no parameter {key!r}.", remedy)
    return tuple(value) if isinstance(value, list) and isinstance(known.get(key), tuple) else value


def _update(estimator: Any, changes: Setting) -> None:
    if changes and hasattr(estimator, "set_params"):
        estimator.set_params(**changes)
    else:
        vars(estimator).update(changes)


def _conventions(part: Any, seed: int, target: Target) -> Setting:
    params = parameters(part)
    changes: Setting = {
        key: {_class_code(key, name, target): value for name, value in params[key].items()}
        for key in KEYED_BY_CLASS
        if isinstance(params.get(key), dict)
    }
    if library := library_of(part):
        return changes | library.changes(params, seed)
    if params.get("random_state", 0) is None:
        changes["random_state"] = seed
    if params.get("n_jobs") is not None:
        # Jobs are the parallelism, and threads would add their sums in any order.
        changes["n_jobs"] = None if signature(type(part)).get("n_jobs") is None else 1
    return changes


def _class_code(key: str, name: Any, target: Target) -> int:
    """Estimators see classes as numbers; users write them as they are in the table."""
    if (code := find_label(target.classes, [str(name)])[0]) is None:
        raise HeldoutError(
            f"`{key}` names the unknown class {name!r}.", suggest(str(name), target.classes)
        )
    return code


def tags(estimator: Any) -> Any:
    """scikit-learn's tags, or None for an estimator that has none."""
    try:
        return get_tags(estimator)
    except AttributeError:
        return None


def takes_several_targets(estimator: Any) -> bool:
    if not (found := tags(estimator)):
        return False
    if found.estimator_type != "classifier" or not found.target_tags.single_output:
        return bool(found.target_tags.multi_output)
    return bool(found.classifier_tags.multi_label and hasattr(estimator, "predict_proba"))
