"""From the config's `algorithms` to competitors with everything settled."""

from dataclasses import dataclass, replace
from math import log10
from typing import Any

from heldout.config import Config
from heldout.config.algorithms import AlgorithmConfig
from heldout.errors import HeldoutError, raise_all, suggest
from heldout.protocol import grids
from heldout.protocol.costs import Shape, seconds
from heldout.protocol.families import families
from heldout.protocol.fitting.algorithm import Algorithm, Policy, Setting, Step
from heldout.protocol.fitting.column import check_column
from heldout.protocol.fitting.decisions import resolve_policy
from heldout.protocol.fitting.steps import STEPS
from heldout.protocol.partition import Development
from heldout.protocol.presets import (
    DEFAULT_CLASSIFIERS,
    DEFAULT_REGRESSORS,
    PRESETS,
    Grid,
    settled_by,
)
from heldout.protocol.vetting import mistakes
from heldout.seeds import derive_seed
from heldout.stats.predictions import BASELINE

__all__ = ["Algorithm", "Roster", "resolve_algorithms"]

# Estimated seconds for one split. Above the first, a preset takes a leaner grid; above the
# second, it is no default.
COMFORTABLE = 20
AFFORDABLE = 150
MAX_MISTAKES = 10
UNCHANGED = AlgorithmConfig.model_validate({})


@dataclass(frozen=True)
class Roster:
    """`left_out` says why a default algorithm does not run."""

    algorithms: dict[str, Algorithm]
    left_out: dict[str, str]


def resolve_algorithms(config: Config, development: Development) -> Roster:
    """Raises every mistake in `algorithms` and `decision` at once, and fits nothing."""
    shape, errors, policy = Shape.of(development), [], Policy()
    try:
        policy = resolve_policy(config.decision, shape.target)
    except HeldoutError as error:
        errors.append(error)
    usual = DEFAULT_REGRESSORS if shape.task == "regression" else DEFAULT_CLASSIFIERS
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
    return Roster(algorithms | {BASELINE: _baseline(policy, shape)}, left_out)


def _baseline(policy: Policy, shape: Shape) -> Algorithm:
    """The class shares or the mean. It follows costs and a fixed threshold, but learns nothing."""
    role = "Regressor" if shape.task == "regression" else "Classifier"
    policy = Policy() if policy.tunes_threshold else replace(policy, calibration="none")
    return Algorithm(BASELINE, f"sklearn.dummy.Dummy{role}", preprocess="none", policy=policy)


def _resolve(algorithm: Algorithm, entry: AlgorithmConfig, development: Development) -> Algorithm:
    if algorithm.name == BASELINE:
        raise HeldoutError("This name is the baseline's, which always runs.", "Choose another.")
    algorithm = replace(algorithm, params=_plain(entry.params), column=entry.column)
    if entry.column is not None:
        check_column(algorithm, development.table)
        return algorithm
    steps = tuple(_step(name, _plain(params)) for name, params in entry.steps.items())
    algorithm = replace(algorithm, preprocess=entry.preprocess, steps=steps)
    if entry.estimator is None:
        algorithm = _from_preset(algorithm, entry.preset or algorithm.name, development)
    else:
        algorithm = replace(algorithm, estimator=entry.estimator)
    if entry.grid is not None or entry.estimator is not None:
        typed = _listed(_plain(entry.grid or {}))
        for key in sorted({key for grid in typed for key in grid} & set(entry.params)):
            raise HeldoutError(f"`{key}` is in both `params` and `grid`.", "Keep it in one.")
        algorithm = replace(_searching(algorithm, entry, typed), own_grid=True)
        raise_all(list(mistakes(algorithm, development.table)))
        return algorithm
    if entry.params or entry.steps or entry.preprocess == "none":
        # The cost of a grid can be estimated only with valid parameters.
        raise_all(list(mistakes(algorithm, development.table)))
    return _with_preset_grid(algorithm, entry, development)


def _from_preset(algorithm: Algorithm, name: str, development: Development) -> Algorithm:
    task = development.table.schema.target.task
    if name not in PRESETS:
        remedy = f"{suggest(name, PRESETS)} Or give `preset`, `estimator` or `column`."
        raise HeldoutError(f"There is no preset {name!r}.", remedy)
    preset = PRESETS[name]
    if not (estimator := preset.estimator(task)):
        fitting = ", ".join(other for other in PRESETS if PRESETS[other].estimator(task))
        raise HeldoutError(
            f"This preset is not for a {task} task.", f"Use one of {fitting}; or set `data.task`."
        )
    return replace(
        algorithm,
        estimator=estimator,
        preset=name,
        params=preset.params | algorithm.params,
        scale_target=preset.scale_target and task == "regression",
    )


def _with_preset_grid(
    algorithm: Algorithm, entry: AlgorithmConfig, development: Development
) -> Algorithm:
    """The fullest of the preset's grids that is comfortable at this size."""
    shape, fewest = Shape.of(development), min(len(split.fit) for split in development.splits)
    spread = development.table.y.std(axis=0).mean() if shape.task == "regression" else 1
    magnitude = 10.0 ** round(log10(spread or 1))
    fixed = settled_by(entry.params)
    for option in PRESETS[str(algorithm.preset)].grids(shape, magnitude):
        usable = [{k: v for k, v in grid.items() if k not in fixed} for grid in _listed(option)]
        for grid in (grid for grid in usable if "n_neighbors" in grid):
            grid["n_neighbors"] = [k for k in grid["n_neighbors"] if k <= max(1, fewest // 2)]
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


def _step(name: str, params: Setting) -> Step:
    if "estimator" in params:
        return Step(name, str(params.pop("estimator")), params)
    if name not in STEPS:
        remedy = f"{suggest(name, STEPS)} Or give its class as `estimator`."
        raise HeldoutError(f"There is no step {name!r}.", remedy)
    return Step(name, STEPS[name].estimator, STEPS[name].params | params)


def _listed(grid: Grid) -> list[Setting]:
    return grid if isinstance(grid, list) else [grid]


def _plain(value: Any) -> Any:
    """As it would be after a trip through JSON, so that a notebook and the workflow agree."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise HeldoutError(
        f"A {type(value).__name__} cannot be a parameter's value.",
        "Use numbers, text, lists and mappings; set anything else in a class of your own.",
    )


def _cost(algorithm: Algorithm, shape: Shape) -> float:
    return sum(
        seconds(algorithm, [algorithm.settings[index] for index in family], shape)
        for family in families(algorithm, shape)
    )


def _too_slow(algorithm: Algorithm, shape: Shape) -> str:
    minutes = _cost(algorithm, shape) / 60
    span = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    return (
        f"it would take roughly {span} a split on {shape.rows:,} rows of {shape.columns:,} "
        "columns; list it under `algorithms` to run it anyway"
    )


Candidates = Roster
