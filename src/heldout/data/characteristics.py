"""Aggregates of one part's rows, for the report's table of characteristics."""

from dataclasses import dataclass, field

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.table import Feature, Table
from heldout.stats.arrays import Array

MOST_FEATURES = 60
MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Summary:
    """One column. Dates are in days since 1970, and what is undefined is None.

    `counts` is by category, in the schema's order. A feature with more than MOST_CATEGORIES has
    none, since they would come close to listing rows; `distinct` is always there.
    """

    name: str
    kind: str
    missing: int
    distinct: int
    mean: float | None = None
    sd: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Characteristics:
    """`features` holds the first MOST_FEATURES; `omitted` counts the others."""

    rows: int
    units: int
    targets: tuple[Summary, ...]
    features: tuple[Summary, ...]
    omitted: int = 0


def describe(table: Table) -> Characteristics:
    target, features = table.schema.target, table.schema.features[:MOST_FEATURES]
    kind = "category" if target.is_classification else "number"
    y = table.y.reshape(len(table), len(target.columns))
    return Characteristics(
        rows=len(table),
        units=len(np.unique(table.units.ids)),
        targets=tuple(
            _summary(Feature(name, kind, target.classes), y[:, j], counted=True)
            for j, name in enumerate(target.columns)
        ),
        features=tuple(
            _summary(feature, table.x[:, j], len(feature.categories) <= MOST_CATEGORIES)
            for j, feature in enumerate(features)
        ),
        omitted=len(table.schema.features) - len(features),
    )


def _summary(feature: Feature, column: Array, counted: bool) -> Summary:
    values = column[~np.isnan(column)]
    basics = feature.name, feature.kind, len(column) - len(values), len(np.unique(values))
    if not COLUMN_KINDS[feature.kind].is_numeric:
        counts = np.bincount(values.astype(int), minlength=len(feature.categories)).tolist()
        # An unseen category has the code after the last, and no name.
        named = dict(zip(feature.categories, counts, strict=False))
        return Summary(*basics, counts=named if counted else {})
    if not len(values):
        return Summary(*basics)
    sd = float(values.std(ddof=1)) if len(values) > 1 else None
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    return Summary(*basics, float(values.mean()), sd, q1, median, q3)
