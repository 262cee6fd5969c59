"""From the config's `algorithms` to competitors with everything settled."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.config import Config
from heldout.config.algorithms import AlgorithmConfig, Preprocess
from heldout.errors import HeldoutError, raise_all, suggest
from heldout.learners import LEARNERS
from heldout.learners.algorithm import IMPORT, Algorithm, Policy, Setting, Step, load
from heldout.learners.learner import DataShape, Grid
from heldout.protocol import grids
from heldout.protocol.costs import seconds, shape_of
from heldout.protocol.families import families
from heldout.protocol.fitting.column import check_column
from heldout.protocol.fitting.decisions import resolve_policy
from heldout.protocol.fitting.estimators import build_estimator
from heldout.protocol.fitting.preprocessing import choose_preprocess
from heldout.protocol.fitting.steps import STEPS
from heldout.protocol.partition import Development
from heldout.protocol.vetting import mistakes
from heldout.seeds import derive_seed
from heldout.stats.predictions import BASELINE, Target

# Estimated seconds for one split. Above the first, a preset takes a leaner grid; above the
# second, it is no default.
COMFORTABLE = 20
AFFORDABLE = 150
MAX_MISTAKES = 10
UNCHANGED = AlgorithmConfig.model_validate({})


@dataclass(frozen=True)
class Candidates:
    """`left_out` says why a default algorithm does not run."""

    algorithms: dict[str, Algorithm]
    left_out: dict[str, str]


def resolve_algorithms(config: Config, development: Development) -> Candidates:
    """Raises every mistake in `algorithms` and `decision` at once, and fits nothing."""
    shape, errors, policy = shape_of(development), [], Policy()
    try:
        policy = resolve_policy(config.decision, shape.target)
    except HeldoutError as error:
        errors.append(error)
    usual = shape.target.kind.learners
    algorithms, left_out = {}, {}
    for name, entry in (config.algorithms or dict.fromkeys(usual, UNCHANGED)).items():
        seed, gap = derive_seed(config.seed, "algorithm", name), config.partition.gap
        try:
            algorithm = _resolve(Algorithm(name, "", seed=seed, gap=gap), entry, development)
        except HeldoutError as error:
            causes = {(cause.problem, cause.remedy): None for cause in error.causes}
            errors += [HeldoutError(f"Algorithm {name!r}: {p}", r) for p, r in causes][
                :MAX_MISTAKES
            ]
            continue
        if config.algorithms or name == usual[0] or _cost(algorithm, shape) <= AFFORDABLE:
            algorithms[name] = replace(algorithm, policy=policy)
        else:
            left_out[name] = _too_slow(algorithm, shape)
    raise_all(errors)
    return Candidates(algorithms | {BASELINE: _baseline(policy, shape.target)}, left_out)


def _baseline(policy: Policy, target: Target) -> Algorithm:
    """It follows costs and a fixed threshold, but learns nothing."""
    policy = Policy() if policy.tunes_threshold else replace(policy, calibration="none")
    return Algorithm(BASELINE, target.kind.baseline, preprocess="none", policy=policy)


def _resolve(algorithm: Algorithm, entry: AlgorithmConfig, development: Development) -> Algorithm:
    if algorithm.name == BASELINE:
        raise HeldoutError("This name is the baseline's, which always runs.", "Choose another.")
    table, objects = development.table, algorithm.objects
    algorithm = replace(algorithm, params=_plain(entry.params, objects), column=entry.column)
    if entry.column is not None:
        check_column(algorithm, table)
        return algorithm
    steps = tuple(_step(name, dict(params), objects) for name, params in entry.steps.items())
    algorithm, asked = replace(algorithm, steps=steps), entry.preprocess
    if entry.estimator is None:
        algorithm = _from_preset(algorithm, entry.preset or algorithm.name, table.schema.target)
        asked = asked or LEARNERS[str(algorithm.preset)].preprocess
    else:
        algorithm = replace(algorithm, estimator=_estimator_name(entry.estimator, objects))
    if entry.grid is not None or entry.estimator is not None:
        typed = [_plain_grid(grid, objects) for grid in _listed(entry.grid or {})]
        for key in sorted({key for grid in typed for key in grid} & set(entry.params)):
            raise HeldoutError(f"`{key}` is in both `params` and `grid`.", "Keep it in one.")
        algorithm = replace(_searching(algorithm, entry, typed), own_grid=True)
    algorithm = replace(algorithm, preprocess=_preprocess(algorithm, asked, table.schema.target))
    raise_all(list(mistakes(algorithm, table)))
    # The cost of a preset's grid can be estimated only now that the parameters are valid.
    return algorithm if algorithm.own_grid else _with_preset_grid(algorithm, entry, development)


def _from_preset(algorithm: Algorithm, name: str, target: Target) -> Algorithm:
    if name not in LEARNERS and not {".", ":"} & set(name):
        remedy = f"{suggest(name, LEARNERS)} Or give `preset`, `estimator` or `column`."
        raise HeldoutError(f"There is no preset {name!r}.", remedy)
    learner = LEARNERS[name]
    if not (estimator := learner.estimator(target)):
        fitting = ", ".join(other for other in LEARNERS if LEARNERS[other].estimator(target))
        raise HeldoutError(
            f"This preset is not for a {target.task} task.",
            f"Use one of {fitting}; or set `data.task`.",
        )
    return replace(
        algorithm,
        estimator=estimator,
        preset=name,
        params=_plain(learner.params, algorithm.objects) | algorithm.params,
        steps=(*algorithm.steps, *learner.steps),
        scale_target=learner.scale_target and target.is_regression,
    )


def _preprocess(algorithm: Algorithm, asked: Preprocess | None, target: Target) -> Preprocess:
    try:
        estimator = build_estimator(algorithm, algorithm.settings[0], target)
    except Exception:
        # `mistakes` says why, along with any others.
        return "standard"
    return choose_preprocess(estimator, asked)


def _with_preset_grid(
    algorithm: Algorithm, entry: AlgorithmConfig, development: Development
) -> Algorithm:
    """The fullest of the preset's grids that is comfortable at this size."""
    shape, learner = shape_of(development), LEARNERS[str(algorithm.preset)]
    fixed = {*entry.params, *learner.ruled_out(entry.params)}
    for option in learner.grids(shape):
        usable = [{k: v for k, v in grid.items() if k not in fixed} for grid in _listed(option)]
        usable = [_plain_grid(grid, algorithm.objects) for grid in usable]
        candidate = _searching(algorithm, entry, usable)
        if _cost(candidate, shape) <= COMFORTABLE:
            break
    return candidate


def _searching(algorithm: Algorithm, entry: AlgorithmConfig, typed: list[Setting]) -> Algorithm:
    drawn = grids.is_random(typed) or entry.budget is not None or entry.search == "random"
    if drawn and entry.search == "grid":
        raise HeldoutError("A grid search takes no distribution.", "Use `search: random`.")
    budget = entry.budget or grids.DEFAULT_BUDGET if drawn else None
    search = entry.search or ("random" if drawn else "grid")
    return replace(algorithm, search=search, settings=grids.expand(typed, budget, algorithm.seed))


def _step(name: str, params: Setting, objects: dict[str, Any]) -> Step:
    if "estimator" in params:
        estimator = _estimator_name(params.pop("estimator"), objects)
        return Step(name, estimator, _plain(params, objects))
    if name not in STEPS:
        remedy = f"{suggest(name, STEPS)} Or give its class as `estimator`."
        raise HeldoutError(f"There is no step {name!r}.", remedy)
    return replace(STEPS[name], params=STEPS[name].params | _plain(params, objects))


def _listed(grid: Grid) -> list[Setting]:
    return grid if isinstance(grid, list) else [grid]


def _plain_grid(grid: Setting, objects: dict[str, Any]) -> Setting:
    """Distributions stay as they are, since only their draws are stored."""
    plain = {}
    for key, values in grid.items():
        named = load(values[IMPORT]) if isinstance(values, dict) and IMPORT in values else values
        plain[key] = named if hasattr(named, "rvs") else _plain(values, objects)
    return plain


def _plain(value: Any, objects: dict[str, Any]) -> Any:
    """A value that JSON can hold. Any other goes into `objects`, and its text stands for it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item, objects) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        items = [_plain(item, objects) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if value is None or isinstance(value, str | int | float):
        return value
    return _stand_in(re.sub(r" at 0x\w+", "", " ".join(repr(value).split())), value, objects)


def _estimator_name(estimator: Any, objects: dict[str, Any]) -> str:
    if isinstance(estimator, str):
        return estimator
    cls = estimator if isinstance(estimator, type) else type(estimator)
    return _stand_in(f"{cls.__module__}.{cls.__name__}", estimator, objects)


def _stand_in(text: str, value: Any, objects: dict[str, Any]) -> str:
    names = (f"{text} ({n})" if n > 1 else text for n in range(1, len(objects) + 2))
    return next(name for name in names if objects.setdefault(name, value) is value)


def _cost(algorithm: Algorithm, shape: DataShape) -> float:
    return sum(
        seconds(algorithm, [algorithm.settings[index] for index in family], shape)
        for family in families(algorithm, shape)
    )


def _too_slow(algorithm: Algorithm, shape: DataShape) -> str:
    minutes = _cost(algorithm, shape) / 60
    span = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    return (
        f"it would take roughly {span} a split on {shape.rows:,} rows of {shape.columns:,} "
        "columns; list it under `algorithms` to run it anyway"
    )
