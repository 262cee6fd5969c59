"""Which columns are features, and their values."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.config.data import DataConfig
from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns import Column, as_kind
from heldout.data.columns.category import is_zero_padded
from heldout.data.columns.column import plural
from heldout.data.identifiers import Profile
from heldout.data.names import fold
from heldout.data.notation import PROPORTIONS, Notation
from heldout.data.roles import Roles
from heldout.errors import HeldoutError, raise_all
from heldout.stats.arrays import Array

BY_CONFIG = "named in `data.drop`"
_NARROW = 500
_NAMES_CODES = re.compile(r"(.* )?(id|code|(zip|post|postal) ?code)|zip").fullmatch


def choose_features(
    columns: Sequence[Column],
    profiles: Sequence[Profile],
    roles: Roles,
    config: DataConfig,
    known: Array,
) -> tuple[list[Column], dict[str, str]]:
    """The features with their final types, and the reason for leaving out each other column."""
    features, dropped = [], {}
    # Columns in a list describe the subject, as age and sex do, and are not its code.
    group = roles.group if isinstance(config.group, str) else []
    reserved = {column.name for column in (*group, roles.split) if column}
    if roles.time and roles.time.name not in roles.types:
        reserved.add(roles.time.name)
    for column, seen in zip(columns, profiles, strict=True):
        kind = roles.types.get(column.name)
        if column.name in reserved:
            continue
        if seen.unfit and (seen.constant or kind is None):
            dropped[column.name] = seen.unfit
        elif kind is None and fold(column.name) in map(fold, config.join_columns):
            dropped[column.name] = "pairs the two files"
        elif column.name in roles.drop:
            dropped[column.name] = BY_CONFIG
        else:
            narrow = len(columns) <= _NARROW
            coded = column.nominal or (narrow and _holds_codes(column, seen))
            typed = as_kind(column, kind or ("category" if coded else column.kind), config)
            if narrow and typed.kind == "number" and not typed.notation:
                typed = replace(typed, notation=_plain_notation(typed.values[known]))
            closed = COLUMN_KINDS[typed.kind].is_categorical
            features.append(_known_labels(typed, known) if closed else typed)
    raise_all([error for column in features if (error := column.ambiguity or _unreadable(column))])
    if not features:
        reasons = "; ".join(f"{name}: {why}" for name, why in list(dropped.items())[:5])
        raise HeldoutError(
            f"No column is left to predict from ({reasons or 'there is no other'}).",
            "Check `data.drop` and `data.delimiter`, or name a column under `data.types`.",
        )
    return features, dropped


def _holds_codes(column: Column, seen: Profile) -> bool:
    """Whether its whole numbers are labels: a tick box of 1 or blank, postcodes, treatments."""
    if column.kind != "number" or not seen.distinct:
        return False
    if seen.distinct == 1 or (seen.distinct > 2 and _NAMES_CODES(seen.words)):
        return True
    # Measurements in columns of fixed width are padded too, but they fill their range.
    span = np.nanmax(column.values) - np.nanmin(column.values)
    return bool(span > 20 * seen.distinct and span > 2400 and is_zero_padded(column))


def _plain_notation(values: Array) -> Notation:
    """New rows may write a proportion in per cent, and 0 and 1 as no and yes."""
    if np.fmin.reduce(values) < 0 or np.fmax.reduce(values) > 1:
        return Notation()
    return replace(PROPORTIONS, yes_no=not (values % 1 > 0).any())


def matrix(values: Sequence[Array], rows: Array) -> Array:
    x = np.empty((len(rows), len(values)))
    step = max(8, 2**20 // len(rows))
    for start in range(0, len(values), step):
        x[:, start : start + step] = np.array(values[start : start + step]).take(rows, axis=1).T
    return x


def _known_labels(column: Column, known: Array) -> Column:
    """A category that only test rows have is unseen, as it would be in new rows."""
    missing = np.isnan(column.values)
    used = np.unique(column.values[known & ~missing]).astype(int)
    if len(used) == len(column.labels):
        return column
    codes = np.where(np.isin(column.values, used), np.searchsorted(used, column.values), len(used))
    labels = tuple(column.labels[code] for code in used)
    return replace(column, values=np.where(missing, np.nan, codes), labels=labels)


def _unreadable(column: Column) -> HeldoutError | None:
    if not column.strays or np.isfinite(column.values).any():
        return None
    word, row = next(iter(column.strays.items()))
    return HeldoutError(
        f"Column {column.name!r} holds no {plural(column)}: row {row} has {word!r}.",
        "Change its entry under `data.types`, or correct the cells.",
    )
