"""The task, the classes and `y`, from the target's columns."""

from collections.abc import Sequence

import numpy as np

from heldout.config.data import DataConfig, Task
from heldout.data.columns import FEW_VALUES, Column, as_kind
from heldout.data.labels import codes_in, find_label
from heldout.data.limits import MAX_CLASSES
from heldout.data.names import fold, listing
from heldout.data.numbers import number
from heldout.errors import HeldoutError, suggest
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target

YES = frozenset({"1", "yes", "y", "true", "t"})
NO = frozenset({"0", "no", "n", "false", "f"})
_POSITIVE = YES | {"+", "positive", "pos", "case", "present", "malignant", "disease", "event"}
_NEGATIVE = (NO - {"f"}) | {"-", "negative", "neg", "control", "absent", "benign", "healthy"}
_NEGATIVE |= {"normal", "none"}


def read_target(
    columns: Sequence[Column], config: DataConfig, known: Array
) -> tuple[Target, Array]:
    """The target's meaning, and its values as (rows, columns) floats with NaN where missing."""
    for column in columns:
        if np.isnan(column.values).all():
            raise HeldoutError(f"The target {column.name!r} is empty.", "Check `data.target`.")
    task = config.task or _infer_task(columns, known)
    names = tuple(column.name for column in columns)
    if (task == "multilabel") != (len(columns) > 1) and task != "regression":
        raise HeldoutError(
            f"`data.task: {task}` does not fit {len(columns)} target column(s).",
            "Several columns are `multilabel` or `regression`; one is anything but `multilabel`.",
        )
    if config.positive is not None and task in ("multiclass", "regression"):
        raise HeldoutError(
            f"`data.positive` needs two classes, but {names[0]!r} is a {task} target"
            + (f": {_census(columns[0], config)}." if task == "multiclass" else "."),
            "Remove `data.positive`, or mend the labels so that there are two.",
        )
    classes = () if task == "regression" else _classes(columns, task, config, known)
    target = Target(task, names, classes)
    return target, target_values(columns, target, config)


def target_values(columns: Sequence[Column], target: Target, config: DataConfig) -> Array:
    values = []
    for column in columns:
        if target.task == "regression":
            values.append(strictly(as_kind(column, "number", config), "The target").values)
            continue
        values.append(codes_in(column, target.classes, config))
        if len(unknown := np.flatnonzero(values[-1] == len(target.classes))):
            raise HeldoutError(
                f"In row {unknown[0] + 1}, {column.name!r} is none of the study's classes "
                f"({listing(target.classes)}).",
                "Mend or remove the rows of other classes.",
            )
    return np.column_stack(values)


def strictly(column: Column, role: str) -> Column:
    """In a column with a role, a stray word cannot pass as a missing value."""
    if column.doubt:
        raise column.doubt
    if column.strays:
        words = [f"{word!r} in row {row}" for word, row in column.strays.items()]
        raise HeldoutError(
            f"{role} {column.name!r} should hold {column.kind}s, but has {listing(words, 3)}.",
            "Mend these cells, list them under `data.missing`, or check `data.task`.",
        )
    return column


def _infer_task(columns: Sequence[Column], known: Array) -> Task:
    tasks = {_task_of(column, known) for column in columns}
    if len(columns) == 1:
        return tasks.pop()
    if tasks == {"binary"}:
        return "multilabel"
    if all(column.kind == "number" for column in columns):
        return "regression"
    raise HeldoutError(
        "Several targets must be all numbers, or all have the same two labels.",
        "Make a study for each of them.",
    )


def _task_of(column: Column, known: Array) -> Task:
    if column.kind != "category":
        strictly(column, "The target")
    seen = column.values[known & ~np.isnan(column.values)]
    values, counts = np.unique(seen, return_counts=True)
    if len(values) <= 2:
        return "binary"
    if column.kind == "category" or column.nominal:
        return "multiclass"
    if (values != np.floor(values)).any() or len(values) > len(seen) / 2:
        return "regression"
    # Many whole numbers are classes only if they run on from 0 or 1 and are evenly used.
    numbered = values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values) <= 50
    even = counts.min() >= max(5, counts.max() / 2)
    return "multiclass" if len(values) <= FEW_VALUES or (numbered and even) else "regression"


def _classes(
    columns: Sequence[Column], task: Task, config: DataConfig, known: Array
) -> tuple[str, ...]:
    typed = [as_kind(column, "category", config) for column in columns]
    first = max(typed, key=lambda column: len(column.labels))
    labels = first.labels
    if len(labels) > MAX_CLASSES:
        raise HeldoutError(
            f"The target {first.name!r} has {len(labels):,} classes; the limit is {MAX_CLASSES:,}.",
            "Check `data.target`, merge classes, or set `data.task: regression` for numbers.",
        )
    if task == "binary" and len(labels) > 2 and config.task is None:
        raise HeldoutError(
            f"`data.split` leaves a class of {first.name!r} to the test rows alone; "
            f"the table has {_census(first, config)}.",
            "Mend the labels or the split, or set `data.task: multiclass`.",
        )
    if len(labels) < 2 or (len(labels) > 2 and task != "multiclass"):
        raise HeldoutError(
            f"A {task} target needs {'two or more' if task == 'multiclass' else 'two'} classes, "
            f"but {first.name!r} has {_census(first, config)}.",
            "Mend the labels, or change `data.target` or `data.task`.",
        )
    if task == "multiclass":
        return labels
    codes = np.concatenate([codes_in(column, labels, config)[known] for column in columns])
    positive = _positive(labels, codes, config.positive)
    return labels[1 - positive], labels[positive]


def _positive(labels: tuple[str, ...], codes: Array, named: str | None) -> int:
    """The one named; the larger number; the one whose word says so; or the rarer."""
    if named is not None:
        if (index := find_label(labels, [named])[0]) is None:
            raise HeldoutError(f"`data.positive` {named!r} is not a class.", suggest(named, labels))
        return index
    a, b = (number(label) for label in labels)
    if a is not None and b is not None:
        return int(b > a)
    words = [fold(label) for label in labels]
    lean = [
        (word in _POSITIVE) - (word in _NEGATIVE or word.startswith(("no ", "not ", "non")))
        for word in words
    ]
    if lean[0] != lean[1]:
        return int(lean[1] > lean[0])
    return int((codes == 1).sum() <= (codes == 0).sum())


def _census(column: Column, config: DataConfig) -> str:
    column = as_kind(column, "category", config)
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(int))
    return listing([f"{name!r} ({n:,})" for name, n in zip(column.labels, counts, strict=True)])
