"""From a grid as typed to its settings: all of them, or a random draw."""

import json
from collections.abc import Sequence
from itertools import product
from math import exp, floor, isfinite, log, prod
from typing import Any

import numpy as np

from heldout.errors import HeldoutError, suggest
from heldout.learners.algorithm import IMPORT, Setting
from heldout.seeds import derive_rng

MAX_SETTINGS = 100_000
DEFAULT_BUDGET = 30


def _between(low: float, high: float, u: float) -> float:
    """Four digits are plenty, and keep the setting readable."""
    return min(max(float(f"{u:.4g}"), low), high)


# Each turns its two bounds and a uniform draw into a value.
DISTRIBUTIONS: dict[str, Any] = {
    "uniform": lambda low, high, u: float(_between(low, high, low + u * (high - low))),
    "loguniform": lambda low, high, u: float(_between(low, high, low * (high / low) ** u)),
    "randint": lambda low, high, u: low + floor(u * (high - low + 1)),
    "lograndint": lambda low, high, u: min(high, int(low * exp(u * log((high + 1) / low)))),
}


def text(value: Any) -> str:
    """One spelling for each setting, whatever the order of its keys."""
    return json.dumps(value, sort_keys=True, default=lambda other: type(other).__name__)


def is_random(grids: Sequence[dict[str, Any]]) -> bool:
    return any(_is_distribution(values) for grid in grids for values in grid.values())


def _is_distribution(values: Any) -> bool:
    """One of ours, written as a mapping, or one of SciPy's."""
    return hasattr(values, "rvs") or (isinstance(values, dict) and IMPORT not in values)


def expand(grids: Sequence[dict[str, Any]], budget: int | None, seed: int) -> tuple[Setting, ...]:
    """Distinct settings. A draw does not depend on the order in which the grid was typed."""
    grids = [{key: _checked(key, values) for key, values in grid.items()} for grid in grids or [{}]]
    size = np.inf if is_random(grids) else sum(prod(map(len, g.values())) for g in grids)
    if budget is not None and size > budget:
        _refuse_beyond_limit(budget)
        return _draw(grids, budget, seed)
    _refuse_beyond_limit(size)
    settings = (dict(zip(g, values, strict=True)) for g in grids for values in product(*g.values()))
    return tuple({text(setting): setting for setting in settings}.values())


def _draw(grids: Sequence[dict[str, Any]], budget: int, seed: int) -> tuple[Setting, ...]:
    ordered = [
        {key: sorted(v, key=text) if isinstance(v, list) else v for key, v in sorted(grid.items())}
        for grid in grids
    ]
    ordered.sort(key=text)
    rng, drawn = derive_rng(seed, "search"), {}
    # Whole numbers and lists can run out of new settings before the budget does.
    for _ in range(20 * budget):
        grid = ordered[rng.integers(len(ordered))]
        setting = {key: _value(values, rng) for key, values in grid.items()}
        drawn[text(setting)] = setting
        if len(drawn) == budget:
            break
    return tuple(drawn.values())


def _value(values: Any, rng: np.random.Generator) -> Any:
    if isinstance(values, list):
        return values[rng.integers(len(values))]
    if hasattr(values, "rvs"):
        return np.asarray(values.rvs(random_state=rng)).tolist()
    [(name, bounds)] = values.items()
    return DISTRIBUTIONS[name](*bounds, rng.random())


def _checked(key: str, values: Any) -> Any:
    if hasattr(values, "rvs"):
        return values
    if not _is_distribution(values):
        values = list(values) if isinstance(values, list | tuple | range) else [values]
        if not values:
            raise HeldoutError(f"The grid has no values for `{key}`.", "List one, or remove it.")
        return values
    name, bounds = next(iter(values.items())) if values else ("", [])
    if len(values) != 1 or name not in DISTRIBUTIONS:
        raise HeldoutError(
            f"`{key}: {text(values)}` is no distribution.",
            f"Write one as {{loguniform: [0.01, 100]}}. {suggest(str(name), DISTRIBUTIONS)}",
        )
    whole, positive = name.endswith("int"), name.startswith("log")
    pair = isinstance(bounds, list | tuple) and len(bounds) == 2
    numbers = pair and all(isinstance(b, int if whole else int | float) for b in bounds)
    if not (
        numbers and (0 if positive else -np.inf) < bounds[0] < bounds[1] and isfinite(bounds[1])
    ):
        raise HeldoutError(
            f"`{key}` cannot be drawn from {text(values)}.",
            f"Give two {'positive ' * positive}{'whole ' * whole}numbers, the lower one first.",
        )
    return values


def _refuse_beyond_limit(count: float) -> None:
    if count > MAX_SETTINGS:
        raise HeldoutError(
            f"{count:,} settings are more than the limit of {MAX_SETTINGS:,}.",
            "Draw fewer with `search: random` and a `budget`.",
        )
