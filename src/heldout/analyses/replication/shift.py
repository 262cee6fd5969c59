"""How a new table differs from the study's non-test rows, in its features and its target."""

import numpy as np

from heldout.analyses.association import associate, feature_columns, target_columns
from heldout.analyses.findings import Record, json_number
from heldout.config.inference import InferenceConfig
from heldout.data.table import Feature, Table
from heldout.stats.arrays import Array
from heldout.stats.corrections import adjust


def feature_shift(known: Table, new: Table, inference: InferenceConfig) -> list[Record]:
    """Largest first. For a category, the difference is that of its most changed level's share."""
    features, x = known.schema.features, np.concatenate([known.x, new.x])
    columns, owner = feature_columns(x, features)
    differences = _standardised(columns[: len(known)], columns[len(known) :])
    order = np.lexsort((-np.nan_to_num(np.abs(differences), nan=-1), owner))
    largest = differences[order[np.searchsorted(owner[order], np.arange(len(features)))]]
    missing = [np.isnan(table.x).mean(axis=0) for table in (known, new)]
    # A column that has gone missing has shifted, whatever its remaining values do.
    p = _p_values(
        np.hstack([x, np.isnan(x)]), (*features, *[Feature("")] * len(features)), known, new
    )
    tests = 1 + np.isnan(x).any(axis=0)
    adjusted = adjust(np.minimum(p.reshape(2, -1).min(axis=0) * tests, 1), inference.correction)
    return [
        {
            "feature": features[index].name,
            "standardised_difference": json_number(largest[index]),
            "missing_original": float(missing[0][index]),
            "missing_new": float(missing[1][index]),
            "p_adjusted": float(adjusted[index]),
            "shifted": bool(adjusted[index] < 1 - inference.level),
        }
        for index in np.argsort(-np.nan_to_num(np.abs(largest), nan=np.inf), kind="stable")
    ]


def target_shift(known: Table, new: Table, inference: InferenceConfig) -> list[Record]:
    """The share of each class or label, or the mean of each numeric target."""
    target, before, after = known.schema.target, target_columns(known), target_columns(new)
    names = target.classes[target.is_binary :] if target.is_single_label else target.columns
    p = _p_values(np.concatenate([before, after]), tuple(map(Feature, names)), known, new)
    return [
        {
            "target": name,
            "measure": "share" if target.is_classification else "mean",
            "original": float(before[:, index].mean()),
            "new": float(after[:, index].mean()),
            "p_adjusted": float(adjusted),
            "shifted": bool(adjusted < 1 - inference.level),
        }
        for index, (name, adjusted) in enumerate(
            zip(names, adjust(p, inference.correction), strict=True)
        )
    ]


def _p_values(x: Array, features: tuple[Feature, ...], known: Table, new: Table) -> Array:
    """A shift is an association between a column and the table that a row came from."""
    is_new = np.repeat([0.0, 1.0], [len(known), len(new)])[:, None]
    return associate(x, features, is_new, known.units, new.units).p


def _standardised(before: Array, after: Array) -> Array:
    """The difference of means over the root of the mean variance."""
    old, new = np.ma.masked_invalid(before), np.ma.masked_invalid(after)
    spread = np.ma.sqrt((old.var(axis=0) + new.var(axis=0)) / 2)
    difference = new.mean(axis=0) - old.mean(axis=0)
    return np.where(difference.filled(np.nan) == 0, 0, (difference / spread).filled(np.nan))
