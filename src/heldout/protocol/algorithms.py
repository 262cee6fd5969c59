"""From the config's `algorithms` to competitors with everything settled."""

import re
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any

import numpy as np

from heldout.config import Config
from heldout.config.algorithms import AlgorithmConfig, Preprocess
from heldout.errors import HeldoutError, raise_all, suggest
from heldout.learners import LEARNERS
from heldout.learners.algorithm import (
    ENSEMBLE,
    IMPORT,
    Algorithm,
    MissingRuntimeError,
    Policy,
    Setting,
    Step,
    load,
)
from heldout.learners.learner import DataShape, Grid
from heldout.protocol import grids
from heldout.protocol.costs import seconds, shape_of
from heldout.protocol.families import families
from heldout.protocol.fitting.column import check_column
from heldout.protocol.fitting.decisions import preset_policy, resolve_policy
from heldout.protocol.fitting.estimators import build_estimator
from heldout.protocol.fitting.preprocessing import choose_preprocess
from heldout.protocol.fitting.steps import STEPS
from heldout.protocol.partition import Development
from heldout.protocol.vetting import mistakes
from heldout.seeds import derive_seed
from heldout.stats.predictions import BASELINE, Target

# Estimated seconds for one split, above which a preset is no default.
AFFORDABLE = 150
# What `effort` multiplies that by, and each preset's `comfortable` seconds.
EFFORT = {"quick": 0.25, "standard": 1, "thorough": 10}
# Beyond these rows, the comfortable seconds grow as far as these.
LARGE_TABLE_ROWS, LARGE_TABLE_SECONDS = 20_000, 30
THOROUGH_PRESETS = ("svm", "forest", "mlp")
ENSEMBLE_PRESET = "ensemble"
# With these, the user has shifted the probabilities on purpose.
REWEIGHTING = {"class_weight", "scale_pos_weight", "is_unbalance", "auto_class_weights"}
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
    named = config.algorithms
    algorithms, left_out = dict[str, Algorithm](), {}
    entries = [*(named or dict.fromkeys(_default_set(config, shape.target), UNCHANGED)).items()]
    for name, entry in entries:
        seed, gap = derive_seed(config.seed, "algorithm", name), config.partition.gap
        try:
            algorithm = _resolve(Algorithm(name, "", seed=seed, gap=gap), entry, development)
            algorithm = _with_defaults(
                replace(algorithm, policy=policy), entry, development, config
            )
        except HeldoutError as error:
            if any(isinstance(cause, MissingRuntimeError) for cause in error.causes):
                left_out[name] = f"{error.causes[0].problem} {error.causes[0].remedy}"
                entries += [] if named else [("boosting", UNCHANGED)]
                continue
            causes = {(cause.problem, cause.remedy): None for cause in error.causes}
            errors += [HeldoutError(f"Algorithm {name!r}: {p}", r) for p, r in causes][
                :MAX_MISTAKES
            ]
            continue
        if named or not algorithms or _cost(algorithm, shape) <= AFFORDABLE * EFFORT[config.effort]:
            algorithms[name] = algorithm
        else:
            left_out[name] = _too_slow(algorithm, shape)
    raise_all(errors)
    for ensemble in [a for a in algorithms.values() if a.is_ensemble]:
        members = _members(ensemble, algorithms, left_out)
        algorithms[ensemble.name] = replace(ensemble, params={"members": members})
        if len(members) < 2:
            del algorithms[ensemble.name]
            left_out[ensemble.name] = "fewer than two of its members run"
    if not algorithms:
        raise HeldoutError("No algorithm can run.", next(iter(left_out.values())))
    baseline = Algorithm(
        BASELINE, shape.target.kind.baseline, preprocess="none", policy=policy.without_learning()
    )
    return Candidates(algorithms | {BASELINE: baseline}, left_out)


def _default_set(config: Config, target: Target) -> list[str]:
    more = THOROUGH_PRESETS if config.effort == "thorough" else ()
    return [*target.kind.learners, *(name for name in more if LEARNERS[name].estimator(target))]


def _members(
    ensemble: Algorithm, algorithms: dict[str, Algorithm], left_out: dict[str, str]
) -> list[str]:
    """In order of name, so that the config's order plays no part."""
    fitted = sorted(n for n, a in algorithms.items() if not (a.column or a.is_ensemble))
    asked = ensemble.params.get("members", [*fitted, *left_out])
    for name in (name for name in asked if name not in (*fitted, *left_out)):
        raise HeldoutError(
            f"Algorithm {ensemble.name!r}: {name!r} is no fitted algorithm of this study.",
            suggest(str(name), fitted),
        )
    if len({*asked}) < 2:
        raise HeldoutError(
            f"Algorithm {ensemble.name!r}: it needs at least two others to average.",
            "List them under `algorithms`, or remove it.",
        )
    return [name for name in fitted if name in asked]


def _ensemble(algorithm: Algorithm, entry: AlgorithmConfig) -> Algorithm:
    given = entry.model_dump(exclude_defaults=True, exclude={"preset", "params"})
    members = entry.params.get("members", [])
    if given or entry.params.keys() - {"members"} or not isinstance(members, list):
        raise HeldoutError(
            "An ensemble has nothing to set but the list of its members.",
            "Write `params: {members: [logistic, forest]}`, or leave it out for all.",
        )
    params = {"members": [*map(str, members)]} if entry.params else {}
    return replace(algorithm, estimator=ENSEMBLE, params=params, preprocess="raw")


def _with_defaults(
    algorithm: Algorithm, entry: AlgorithmConfig, development: Development, config: Config
) -> Algorithm:
    """A user's own grid or estimator is taken as it is; the rest get a grid and an adjustment."""
    if algorithm.own_grid or algorithm.column:
        return algorithm
    target = development.table.schema.target
    if not algorithm.is_ensemble:
        algorithm = _with_preset_grid(algorithm, entry, development, config.effort)
        if entry.search is None and algorithm.search == "grid" and len(development.splits) > 2:
            algorithm = replace(algorithm, search="race" if algorithm.settings[1:] else "grid")
    samples = any(hasattr(algorithm.source(s.estimator), "fit_resample") for s in algorithm.steps)
    if samples or REWEIGHTING & entry.params.keys():
        return algorithm
    open_choice = config.selection.metric is None and not development.is_holdout
    by_brier = open_choice and any(m.name == "brier" for m in target.kind.metrics(target))
    policy = preset_policy(algorithm.policy, config, target)
    return replace(algorithm, policy=policy, by_brier=by_brier and not algorithm.is_ensemble)


def _resolve(algorithm: Algorithm, entry: AlgorithmConfig, development: Development) -> Algorithm:
    if algorithm.name == BASELINE:
        raise HeldoutError("This name is the baseline's, which always runs.", "Choose another.")
    named_preset = entry.estimator is None and entry.column is None
    if named_preset and (entry.preset or algorithm.name) == ENSEMBLE_PRESET:
        return _ensemble(algorithm, entry)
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
    return algorithm


def _from_preset(algorithm: Algorithm, name: str, target: Target) -> Algorithm:
    if name not in LEARNERS and not {".", ":"} & set(name):
        nearest = suggest(name, [*LEARNERS, ENSEMBLE_PRESET])
        remedy = f"{nearest} Or give `preset`, `estimator` or `column`."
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
    algorithm: Algorithm, entry: AlgorithmConfig, development: Development, effort: str
) -> Algorithm:
    """The fullest of the preset's grids that is comfortable at this size."""
    shape, learner = shape_of(development), LEARNERS[str(algorithm.preset)]
    fixed = {*entry.params, *learner.ruled_out(entry.params)}
    options = learner.grids(shape)
    if effort == "quick":
        options = options[1:] or options
    elif effort == "thorough" and learner.thorough:
        options = [learner.thorough(shape), *options]
    grown = min(LARGE_TABLE_SECONDS, learner.comfortable * sqrt(shape.rows / LARGE_TABLE_ROWS))
    for option in options:
        usable = [{k: v for k, v in grid.items() if k not in fixed} for grid in _listed(option)]
        usable = [_plain_grid(grid, algorithm.objects) for grid in usable]
        candidate = _searching(algorithm, entry, usable)
        if _cost(candidate, shape) <= max(learner.comfortable, grown) * EFFORT[effort]:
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
