"""What a generator draws, and what every built-in generator has in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field

from heldout.config.registries import TASKS
from heldout.config.section import Section
from heldout.data.table import Feature, Schema, Table
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target
from heldout.stats.units import Units

TARGET, GROUP, TIME = "y", "subject", "time"


@dataclass(frozen=True)
class Sample:
    """Simulated rows. Classes, where the task has them, are numbered from 0."""

    task: str
    x: Array
    y: Array
    group: Array | None = None
    time: Array | None = None
    classes: int = 2

    @property
    def names(self) -> list[str]:
        return [f"x{column + 1}" for column in range(self.x.shape[1])]

    @property
    def roles(self) -> dict[str, Any]:
        """The keys of `data` that say what the frame's columns mean."""
        return {
            "target": [TARGET],
            "task": self.task,
            "group": None if self.group is None else GROUP,
            "time": None if self.time is None else TIME,
        }

    @property
    def schema(self) -> Schema:
        classified = TASKS[self.task].estimator_type == "classifier"
        classes = tuple(map(str, range(self.classes))) if classified else ()
        target, features = Target(self.task, (TARGET,), classes), tuple(map(Feature, self.names))
        return Schema(target, features, group=self.roles["group"], time=self.roles["time"])

    def frame(self) -> pd.DataFrame:
        others = {GROUP: self.group, TIME: self.time, TARGET: self.y}
        present = {name: values for name, values in others.items() if values is not None}
        return pd.concat([pd.DataFrame(self.x, columns=self.names), pd.DataFrame(present)], axis=1)


def simulated_table(schema: Schema, sample: Sample) -> Table:
    """Simulated rows never repeat, so their numbers can stand in for hashes of their content."""
    row = np.arange(1, len(sample.y) + 1)
    key, time = row.astype(np.uint64), None if sample.time is None else sample.time.astype(float)
    if sample.group is None:
        return Table(schema, sample.x, sample.y, row, key, Units("row", key, time))
    units = Units("group", sample.group.astype(np.uint64), time)
    return Table(schema, sample.x, sample.y, row, key, units)


class EffectSize(Section):
    model_config = ConfigDict(allow_inf_nan=False)

    effect: float = Field(1, ge=0, description="Multiplies the signal; 0 switches it off.")


class Generator(EffectSize):
    """A population, which its parameters fix: no seed or sample changes it."""

    @abstractmethod
    def sample(self, rows: int, rng: np.random.Generator) -> Sample: ...

    def frame(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        return self.sample(rows, rng).frame()

    @property
    @abstractmethod
    def width(self) -> int:
        """How many features a row has."""


def drifting(noise: Array, correlation: float | Array) -> Array:
    """Standard normal rows made into a stationary AR(1) series with the same variance."""
    series = noise * np.sqrt(1 - correlation**2)
    series[0] = noise[0]
    for row in range(1, len(series)):
        series[row] += correlation * series[row - 1]
    return np.asarray(series)
