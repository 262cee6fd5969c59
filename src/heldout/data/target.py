"""The task, the classes and `y`, from the target's columns."""

from collections.abc import Sequence

import numpy as np

from heldout.config.data import DataConfig
from heldout.config.registries import TASKS
from heldout.data.columns import Column, strictly
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target


def read_target(
    columns: Sequence[Column], config: DataConfig, known: Array
) -> tuple[Target, Array]:
    """The target's meaning, and its values as (rows, columns) floats with NaN where missing."""
    for column in columns:
        if np.isnan(column.values).all():
            raise HeldoutError(f"The target {column.name!r} is empty.", "Check `data.target`.")
    task = config.task or _detect_task(columns, config, known)
    classes = TASKS[task].read(columns, config, known)
    target = Target(task, tuple(column.name for column in columns), tuple(classes))
    return target, target.kind.encode(columns, target, config)


def _detect_task(columns: Sequence[Column], config: DataConfig, known: Array) -> str:
    for column in columns:
        strictly(column, "The target")
    for name, task in TASKS.items():
        if task.detect(columns, config, known):
            return name
    raise HeldoutError(
        "Several targets must be all numbers, or all have the same two labels.",
        "Make a study for each of them.",
    )
