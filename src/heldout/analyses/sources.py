"""Where a simulation's tables come from: a generator, with its effect on or off."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from heldout.analyses.fitted import fit_population
from heldout.config import Config
from heldout.config.analyses import AnalysesConfig
from heldout.config.data import DataConfig
from heldout.data.collect import collect, conform
from heldout.data.generators import FITTED, OwnGenerator, find_generator
from heldout.data.generators.populations import GENERATORS
from heldout.data.generators.sample import Generator, simulated_table
from heldout.data.table import Feature, Schema, Table
from heldout.errors import HeldoutError
from heldout.stats.predictions import Target

Source = Callable[[int, np.random.Generator], Table]


def simulated_config(config: Config) -> Config:
    """The study as it would be if its `data` named the simulation's generator."""
    data, simulation = config.data, config.simulation
    name = simulation.generator or data.generator or FITTED
    same = name == data.generator
    # A function of the user's stands in for their own table, so its columns keep their roles.
    roles = {"target", "task", "positive", "group", "time", "drop"}
    kept = data.model_dump(include=roles) if same or name not in GENERATORS else {}
    params = (data.params if same else {}) | simulation.params
    data = DataConfig(generator=name, params=params, rows=max(*simulation.sizes, 500), **kept)
    return config.model_copy(update={"data": data, "analyses": AnalysesConfig.model_validate({})})


def open_sources(config: Config, known: Table, columns: list[str]) -> dict[str, Source]:
    """The source of each scenario, "effect" and "none", for a `simulated_config`.

    `known` is the study's non-test rows, and `columns` the score columns that compete.
    """
    name, params = config.data.generator or FITTED, config.data.params
    scenarios = {"effect": params}
    if config.simulation.no_effect:
        scenarios["none"] = params | {"effect": 0}
    if name == FITTED:
        population = fit_population(known, params, config.seed)
        off = replace(population, effect=0)
        return {key: (population if key == "effect" else off).sample for key in scenarios}
    found = {key: find_generator(name, given, "simulation") for key, given in scenarios.items()}
    schema = None if name in GENERATORS else collect(config).schema
    return {
        key: partial(_built_in, generator, config.data, columns)
        if isinstance(generator, Generator)
        else partial(_own, generator, schema, config)
        for key, generator in found.items()
    }


def _own(
    generator: OwnGenerator,
    schema: Schema | None,
    config: Config,
    rows: int,
    rng: np.random.Generator,
) -> Table:
    assert schema is not None
    return conform(generator.frame(rows, rng), schema, config, labelled=True)


def _built_in(
    generator: Generator, data: DataConfig, columns: list[str], rows: int, rng: np.random.Generator
) -> Table:
    """The table that `collect` would make, without the cost of inferring what is known."""
    sample = generator.sample(rows, rng)
    roles, names, y = sample.roles, sample.names, sample.y
    for key in ("target", "task"):
        if getattr(data, key) not in (None, [], roles[key]):
            raise HeldoutError(
                f"The generator's {key} is {roles[key]}, but `data.{key}` says otherwise.",
                f"Leave `data.{key}` out.",
            )
    classes = () if sample.task == "regression" else tuple(map(str, range(sample.classes)))
    if sample.task == "binary" and data.positive == "0":
        classes, y = classes[::-1], 1 - y
    kept = [index for index, name in enumerate(names) if name not in data.drop]
    group = None if data.group is False else roles["group"]
    target = Target(sample.task, tuple(roles["target"]), classes)
    features = tuple(Feature(names[index]) for index in kept)
    table = simulated_table(
        Schema(target, features, group=group, time=roles["time"]),
        replace(sample, x=sample.x[:, kept], y=y, group=sample.group if group else None),
    )
    extra = {name: sample.x[:, index] for index, name in enumerate(names) if name in columns}
    return replace(table, extra=extra)
