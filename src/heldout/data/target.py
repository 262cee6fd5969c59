"""The task, the classes and `y`, from the target's columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.config.registries import TASKS
from heldout.data.columns import FEW_VALUES, Column, by_label, strictly
from heldout.data.labels import has_yes_and_no, is_no_answer, yes_or_no
from heldout.data.limits import MAX_CLASSES
from heldout.data.missing_codes import codes_in_values
from heldout.data.names import listing
from heldout.data.numbers import NO_NUMBER
from heldout.data.raw import spell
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
    columns = [_without_gaps(column) if config.markers is None else column for column in columns]
    task = config.task or _detect_task(columns, config, known)
    classes = TASKS[task].read(columns, config, known)
    target = Target(task, tuple(column.name for column in columns), tuple(classes))
    return target, target.kind.encode(columns, target, config)


def _is_a_class(label: str, labels: Sequence[str]) -> bool:
    """A dash is one beside a plus, and NA among other codes of two capitals."""
    if label == "NA":
        return all(len(other) == 2 and other.isupper() for other in labels)
    return (
        not any(map(str.isalnum, label)) and any("+" in other for other in labels) and label != "."
    )


def _without_gaps(column: Column) -> Column:
    """Beside two other labels or more, a point, a dash or a spreadsheet's error is no class."""
    labels = column.labels
    kept = [a for a in labels if a.casefold() not in NO_NUMBER or _is_a_class(a, labels)]
    if column.kind != "category" or not 2 <= len(kept) < len(labels):
        return column
    codes = [kept.index(label) if label in kept else np.nan for label in column.labels]
    return replace(column, values=by_label(column, codes), labels=tuple(kept))


def _refuse_codes_for_no_value(column: Column, known: Array) -> None:
    """A code for no value would be a class, or change the task."""
    values = column.values[known & ~np.isnan(column.values)]
    distinct, counts = np.unique(values, return_counts=True)
    if not 2 < len(distinct) <= MAX_CLASSES:
        return
    if column.is_coded:
        labels = [column.labels[int(code)] for code in distinct]
        doubtful = [a for a in labels if is_no_answer(a) and not _is_a_class(a, labels)]
        others = np.array([yes_or_no(label) is None for label in labels])
        if not doubtful and has_yes_and_no(labels) and counts[others].sum() < 0.25 * len(values):
            doubtful = [label for label, other in zip(labels, others, strict=True) if other]
    else:
        few = len(distinct) <= FEW_VALUES + 1
        doubtful = [*map(spell, codes_in_values(values))] if few else []
    if doubtful:
        tasks = "`data.task: multiclass`" + ("" if column.is_coded else " or `regression`")
        raise HeldoutError(
            f"In the target {column.name!r}, does {listing([*map(repr, doubtful)])} mean that the "
            "outcome is not known?",
            f"If so, set `data.missing: {{{column.name!r}: {doubtful}}}`. If it is an outcome like "
            f"the others, set {tasks}.",
        )


def _detect_task(columns: Sequence[Column], config: DataConfig, known: Array) -> str:
    for column in columns:
        _refuse_codes_for_no_value(strictly(column, "The target"), known)
    for name, task in TASKS.items():
        if task.detect(columns, config, known):
            return name
    raise HeldoutError(
        "Several targets must be all numbers, or all have the same two labels.",
        "Make a study for each of them.",
    )
