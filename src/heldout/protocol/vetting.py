"""Mistakes in an algorithm's parameters, found before anything is fitted on the table."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from heldout.data.table import Table
from heldout.errors import HeldoutError, suggest
from heldout.learners.algorithm import Algorithm, Setting
from heldout.learners.outputs import sklearn_name
from heldout.protocol.fitting.estimators import build_estimator, components, parameters, tags
from heldout.protocol.fitting.inner import refuse_own_splits
from heldout.protocol.fitting.libraries import unused_parameters
from heldout.protocol.fitting.preprocessing import width
from heldout.protocol.fitting.steps import COUNT_STEPS, build_steps, count_columns, count_steps

INVALID_VALUE = re.compile(r"(The '(\w+)' parameter of \w+ must be .*) Got .* instead\.", re.DOTALL)


def mistakes(algorithm: Algorithm, table: Table) -> Iterator[HeldoutError]:
    target = table.schema.target
    for setting in _with_every_value(algorithm.settings):
        try:
            steps = [step for _, step in build_steps(algorithm, setting, target)]
            estimator = build_estimator(algorithm, setting, target)
            _check_role(algorithm, estimator, table)
            _check_counts(algorithm, setting, table)
            refuse_own_splits(estimator, table, any(hasattr(s, "fit_resample") for s in steps))
        except HeldoutError as error:
            yield error
            continue
        except Exception as error:
            yield HeldoutError(f"It cannot be built: {error}", "Correct `params`.")
            continue
        for part in components([*steps, estimator]):
            yield from _invalid_values(part)
            for key in unused_parameters(part):
                remedy = suggest(key, type(part)().get_params())
                yield HeldoutError(f"{type(part).__name__} has no parameter {key!r}.", remedy)
        if algorithm.preprocess == "none":
            yield from _missing_values([*steps, estimator][0], table)
    yield from _too_many_components(algorithm, table)


def _with_every_value(settings: Sequence[Setting]) -> Iterator[Setting]:
    """Few settings that between them hold each value of each parameter."""
    seen: set[tuple[str, str]] = set()
    for setting in settings:
        values = {(key, repr(value)) for key, value in setting.items()}
        if not seen or values - seen:
            seen |= values
            yield setting


def _check_role(algorithm: Algorithm, estimator: Any, table: Table) -> None:
    target, found = table.schema.target, tags(estimator)
    wanted = target.kind.estimator_type
    role = found and found.estimator_type
    if role != wanted and (role or not hasattr(estimator, "predict")):
        raise HeldoutError(
            f"{algorithm.estimator} is no {wanted}, and the task is {target.task}.",
            f"Name a {wanted}, or set `data.task`.",
        )


def _check_counts(algorithm: Algorithm, setting: Setting, table: Table) -> None:
    if not (counts := count_steps(algorithm)):
        return
    for step in algorithm.steps[:counts]:
        if step.estimator not in COUNT_STEPS.values():
            raise HeldoutError(
                f"The steps for counts need the raw columns, which `{step.name}` has changed.",
                "Put them first under `steps`.",
            )
    features, remedy = table.schema.features, "Correct the step's `columns` or `exclude`."
    steps = build_steps(algorithm, setting, table.schema.target)[:counts]
    try:
        chosen = {name for columns in count_columns(steps, features) for name in columns}
    except (ValueError, re.error) as error:
        raise HeldoutError(f"In a step for counts: {error}", remedy) from None
    for index in np.flatnonzero((table.x < 0).any(axis=0)):
        if (name := features[index].name) in chosen:
            raise HeldoutError(f"Column {name!r} has negative values, so no counts.", remedy)
    if {name for name, _ in steps[:-1]} & {"log", "clr"}:
        raise HeldoutError(
            "Logarithms are no counts.", "Make `log` or `clr` the last of the steps for counts."
        )


def _invalid_values(part: Any) -> Iterator[HeldoutError]:
    """scikit-learn checks parameters when `fit` begins, before it notices that there is no data."""
    if not hasattr(part, "fit") or not all(map(sklearn_name, components(part))):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            clone(part).fit(None, None)
    except Exception as error:
        if (found := INVALID_VALUE.fullmatch(str(error))) and found[2] in parameters(part):
            value = parameters(part)[found[2]]
            hint = " In YAML, None is written `null`." if str(value) == "None" and value else ""
            yield HeldoutError(f"`{found[2]}` cannot be {value!r}.", found[1] + hint)


def _missing_values(first: Any, table: Table) -> Iterator[HeldoutError]:
    if not sklearn_name(first) or len(list(components(first))) > 1:
        return
    holes = zip(table.schema.features, np.isnan(table.x).sum(axis=0), strict=True)
    names = [feature.name for feature, hole in holes if hole and not feature.categories]
    if names and not tags(first).input_tags.allow_nan:
        yield HeldoutError(
            f"{sklearn_name(first)} takes no missing values, and column {names[0]!r} has some.",
            "Use `preprocess: standard` or `impute`, which fill them.",
        )


def _too_many_components(algorithm: Algorithm, table: Table) -> Iterator[HeldoutError]:
    features = table.schema.features
    if not algorithm.steps or any(f.kind not in ("number", "date", "category") for f in features):
        return
    columns = width(table.schema) + sum(bool(feature.categories) for feature in features)
    if algorithm.steps[0].name == "pca":
        sizes = [algorithm.parts(s)[0][0].get("n_components") for s in algorithm.settings]
        if all(isinstance(size, int) and size > columns for size in sizes):
            yield HeldoutError(
                f"{sizes[0]} components cannot come from {columns} columns.",
                "Lower `pca.n_components`.",
            )
