"""Simulated rows with a known truth, from a built-in generator or a function of the user's."""

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.config.loading import parse_section
from heldout.data.generators.populations import GENERATORS
from heldout.data.generators.sample import Generator
from heldout.errors import HeldoutError, suggest
from heldout.seeds import derive_rng

FITTED = "fitted"
MAX_SIMULATED_CELLS = 200_000_000


@dataclass(frozen=True)
class OwnGenerator:
    """A user's `function(rows, rng, **params)`, which returns a DataFrame."""

    name: str
    params: Mapping[str, Any]

    def frame(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        try:
            frame = resolve_name(self.name)(rows, rng, **self.params)
        except Exception as error:
            raise HeldoutError(
                f"The generator {self.name} failed: {type(error).__name__}: {error}",
                "Correct the function, or its `params`.",
            ) from error
        if not isinstance(frame, pd.DataFrame):
            raise HeldoutError(
                f"The generator {self.name} returned a {type(frame).__name__}.",
                "Return a pandas DataFrame that holds the features and the target.",
            )
        return frame


def draw(config: Config) -> tuple[pd.DataFrame, DataConfig]:
    """The study's rows, and `config.data` with the roles of their columns filled in."""
    data, rng = config.data, derive_rng(config.seed, "generator")
    generator = find_generator(data.generator or "", data.params, "data")
    if isinstance(generator, OwnGenerator):
        return generator.frame(data.rows, rng), data
    refuse_too_many(data.rows, generator.width)
    sample = generator.sample(data.rows, rng)
    unset = {key: role for key, role in sample.roles.items() if getattr(data, key) in (None, [])}
    return sample.frame(), data.model_copy(update=unset)


def find_generator(name: str, params: Mapping[str, Any], section: str) -> Generator | OwnGenerator:
    """`section` is the part of the config that errors point to."""
    if name in GENERATORS:
        return parse_section(GENERATORS[name], params, section, "params")
    if name == FITTED:
        raise HeldoutError(
            f"The generator {FITTED!r} learns from a study's rows, so it cannot be their source.",
            "Give `data.path`, then run `heldout simulate`.",
        )
    if "." not in name:
        raise HeldoutError(
            f"Config `{section}.generator`: there is no generator {name!r}.",
            f"{suggest(name, GENERATORS)} Name one of your own as `module.function`.",
        )
    try:
        signature(resolve_name(name)).bind("rows", "rng", **params)
    except Exception as error:
        raise HeldoutError(
            f"Config `{section}.generator`: {name} cannot be called: {error}.",
            "Define it as `function(rows, rng, effect=1, ...)`, in a file in the study.",
        ) from error
    return OwnGenerator(name, params)


def refuse_too_many(rows: int, features: int) -> None:
    if rows * features > MAX_SIMULATED_CELLS:
        raise HeldoutError(
            f"{rows:,} rows of {features:,} features pass the limit of {MAX_SIMULATED_CELLS:,} "
            "simulated values.",
            "Ask for fewer rows or features.",
        )
