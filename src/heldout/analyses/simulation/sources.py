"""Where a simulation's tables come from: a generator, with its effect on or off."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from heldout.analyses.simulation.fitted import fit_population
from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.data.collect import collect, conform
from heldout.data.generators import FITTED, OwnGenerator, find_generator, refuse_too_many
from heldout.data.generators.populations import GENERATORS
from heldout.data.generators.sample import Generator, simulated_table
from heldout.data.table import Table

Sampler = Callable[[int, np.random.Generator], Table]

ROLES = {"target", "task", "positive", "group", "time", "drop", "types", "missing", "repeats"}
ROLES |= {"group_pattern", "group_fill_down", "group_rows"}
FEWEST_ROWS_FOR_A_SCHEMA = 500


def simulated_config(config: Config) -> Config:
    """The study as it would be if its `data` named the simulation's generator."""
    data, simulation = config.data, config.simulation
    name = simulation.generator or data.generator or FITTED
    same = name == data.generator
    # A function of the user's stands in for their own table, so its columns keep their roles.
    roles = data.model_dump(include=ROLES) if same or name not in GENERATORS else {}
    params = (data.params if same else {}) | simulation.params
    rows = max(*simulation.sizes, FEWEST_ROWS_FOR_A_SCHEMA)
    data = DataConfig(generator=name, params=params, rows=rows, **roles)
    return config.model_copy(update={"data": data, "analyses": {}})


def open_sources(config: Config, known: Table) -> dict[str, Sampler]:
    """The source of each scenario of a `simulated_config`; `known` is the study's non-test rows."""
    name, params = config.data.generator or FITTED, config.data.params
    scenarios = ("effect", "none") if config.simulation.no_effect else ("effect",)
    if name == FITTED:
        refuse_too_many(config.data.rows, known.x.shape[1])
        population = fit_population(known, params, config.seed)
        populations = {"effect": population, "none": replace(population, effect=0)}
        return {key: populations[key].sample for key in scenarios}
    settings = {"effect": params, "none": params | {"effect": 0}}
    return {k: _source(find_generator(name, settings[k], "simulation"), config) for k in scenarios}


def _source(generator: Generator | OwnGenerator, config: Config) -> Sampler:
    roles = config.data.model_dump(include=ROLES, exclude_defaults=True)
    if isinstance(generator, Generator):
        refuse_too_many(config.data.rows, generator.width)
        if not (roles or config.extra_columns):
            # The usual case needs nothing inferred, which would cost more than a quick model.
            return lambda rows, rng: _as_drawn(generator, rows, rng)
    schema = collect(config).schema
    return lambda rows, rng: conform(generator.frame(rows, rng), schema, config, labelled=True)


def _as_drawn(generator: Generator, rows: int, rng: np.random.Generator) -> Table:
    sample = generator.sample(rows, rng)
    return simulated_table(sample.schema, sample)
