"""Mistakes in an algorithm's parameters, found without fitting anything."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from heldout.data.table import Table
from heldout.errors import HeldoutError, suggest
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.classes import abilities, arguments, build, defaults, kind, load
from heldout.protocol.fitting.encoding import width
from heldout.protocol.fitting.inner import refuse_own_splits
from heldout.protocol.fitting.minibatch import in_batches, without_batches
from heldout.protocol.fitting.steps import STEPS


def mistakes(algorithm: Algorithm, table: Table) -> Iterator[HeldoutError]:
    cls, target = load(algorithm.estimator), table.schema.target
    role = abilities(cls).role
    wanted = "regressor" if target.task == "regression" else "classifier"
    if role not in (None, wanted) or not hasattr(cls, "predict"):
        yield HeldoutError(
            f"{algorithm.estimator} is no {wanted}, and the task is {target.task}.",
            f"Name a {wanted}, or set `data.task`.",
        )
        return
    for setting in _with_every_value(algorithm.settings):
        try:
            given = arguments(algorithm, setting, target)
            given = without_batches(given) if in_batches(cls, given) else given
            yield from (wrong := list(_parameters(cls, given)))
            if not wrong:
                refuse_own_splits(_built(cls, given), table.units)
        except HeldoutError as error:
            yield error
        for step, params in zip(algorithm.steps, algorithm.parts(setting)[0], strict=True):
            yield from _parameters(load(step.estimator), params)
    yield from _unusable_columns(algorithm, table)


def _with_every_value(settings: Sequence[Setting]) -> Iterator[Setting]:
    """Few settings that between them hold each value of each parameter."""
    seen: set[tuple[str, str]] = set()
    for setting in settings:
        values = {(key, repr(value)) for key, value in setting.items()}
        if not seen or values - seen:
            seen |= values
            yield setting


def _parameters(cls: Any, given: Setting) -> Iterator[HeldoutError]:
    from sklearn.utils._param_validation import (
        InvalidParameterError,
        validate_parameter_constraints,
    )

    known, constraints = defaults(cls), getattr(cls, "_parameter_constraints", {})
    for key, value in given.items():
        if key.partition("__")[0] not in known and not _takes_any_keyword(cls):
            step = key.replace("__", ".").partition(".")[0]
            remedy = f"Add {step} to `steps`." if step in STEPS else suggest(key, known)
            yield HeldoutError(f"{cls.__name__} has no parameter {key!r}.", remedy)
        elif key in constraints:
            try:
                validate_parameter_constraints(constraints, {key: value}, cls.__name__)
            except InvalidParameterError as error:
                hint = " In YAML, None is written `null`." if value == "None" else ""
                allowed = str(error).rpartition(" Got")[0]
                yield HeldoutError(f"`{key}` cannot be {value!r}.", allowed + hint)


def _takes_any_keyword(cls: Any) -> bool:
    return any(p.kind == p.VAR_KEYWORD for p in inspect.signature(cls).parameters.values())


def _built(cls: Any, given: Setting) -> Any:
    try:
        return build(cls, given, 0)
    except Exception as error:
        raise HeldoutError(f"{cls.__name__} cannot be built: {error}", "Mend `params`.") from None


def _unusable_columns(algorithm: Algorithm, table: Table) -> Iterator[HeldoutError]:
    columns = width(table.schema) + sum(f.kind == "category" for f in table.schema.features)
    for position, step in enumerate(algorithm.steps):
        if step.name == "pca":
            sizes = [algorithm.parts(s)[0][position]["n_components"] for s in algorithm.settings]
            if all(isinstance(size, int) and size > columns for size in sizes):
                yield HeldoutError(
                    f"{min(sizes)} components cannot come from {columns} columns.",
                    "Lower `pca.n_components`.",
                )
    if algorithm.preprocess != "none":
        return
    first = load(algorithm.steps[0].estimator if algorithm.steps else algorithm.estimator)
    if kind(first) and not abilities(first).missing_values:
        holes = zip(table.schema.features, np.isnan(table.x).sum(axis=0).tolist(), strict=True)
        if names := [
            feature.name for feature, hole in holes if hole and feature.kind != "category"
        ]:
            yield HeldoutError(
                f"{first.__name__} takes no missing values, and column {names[0]!r} has some.",
                "Use `preprocess: standard`, which imputes them.",
            )
