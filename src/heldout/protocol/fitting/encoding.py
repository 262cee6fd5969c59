"""From a table's columns to a matrix of numbers.

It gives what SimpleImputer(strategy="median"), StandardScaler and OneHotEncoder give, without
their fixed cost of several milliseconds, which would be most of a small study.
"""

from dataclasses import dataclass

import numpy as np

from heldout.config.algorithms import Preprocess
from heldout.data.table import Schema, Table
from heldout.stats.arrays import Array

MAX_INDICATORS = 50
MISSING = -1


@dataclass(frozen=True)
class Encoder:
    """Numbers come first, then each category's indicators.

    `indicators` maps, for each column in `categories`, a code plus one to its indicator; what is
    missing is a category of its own, and -1 marks one that the fit never saw.
    """

    numbers: Array
    categories: Array
    indicators: tuple[Array, ...]
    median: Array | None = None
    mean: Array | None = None
    scale: Array | None = None

    def transform(self, x: Array) -> Array:
        numbers = x.take(self.numbers, axis=1)
        if self.median is not None:
            np.copyto(numbers, self.median, where=np.isnan(numbers))
            numbers -= self.mean
            numbers /= self.scale
        blocks = [
            self.indicator(x, position)[:, None] == np.arange(indicators.max() + 1)
            for position, indicators in enumerate(self.indicators)
        ]
        return np.hstack([numbers, *blocks]) if blocks else numbers

    def indicator(self, x: Array, position: int) -> Array:
        codes = _codes(x[:, self.categories[position]])
        return np.asarray(self.indicators[position].take(codes, mode="clip"))


def fit_encoder(table: Table, preprocess: Preprocess) -> Encoder:
    is_category = np.array([f.kind == "category" for f in table.schema.features], dtype=bool)
    numbers, categories = np.flatnonzero(~is_category), np.flatnonzero(is_category)
    indicators = tuple(_indicators(table.x[:, column]) for column in categories)
    if preprocess == "none":
        return Encoder(numbers, categories, indicators)
    numbers = np.flatnonzero(~is_category & ~np.isnan(table.x).all(axis=0))
    x = table.x.take(numbers, axis=1)
    missing = np.isnan(x)
    median = _medians(x, len(x) - missing.sum(axis=0))
    np.copyto(x, median, where=missing)
    return Encoder(numbers, categories, indicators, median, *moments(x))


def width(schema: Schema) -> int:
    """About how many columns the encoded matrix has."""
    return sum(min(len(f.categories), MAX_INDICATORS) or 1 for f in schema.features)


def moments(x: Array) -> tuple[Array, Array]:
    """Mean and standard deviation by the corrected two-pass rule; a constant gets scale 1."""
    count, tiny = len(x), np.finfo(float).eps
    mean = x.sum(axis=0) / count
    centred = x - mean
    correction = centred.sum(axis=0) ** 2 / count
    centred **= 2
    variance = (centred.sum(axis=0) - correction) / count
    constant = variance <= count * tiny * variance + (count * mean * tiny) ** 2
    return mean, np.sqrt(np.where(constant, 1, variance))


def _medians(x: Array, present: Array) -> Array:
    """Sorting puts NaN last, and is far quicker than `nanmedian` on many columns."""
    ordered, columns = np.sort(x, axis=0), np.arange(x.shape[1])
    return np.asarray((ordered[(present - 1) // 2, columns] + ordered[present // 2, columns]) / 2)


def _codes(column: Array) -> Array:
    return np.asarray(np.where(np.isnan(column), MISSING, column) + 1, dtype=int)


def _indicators(column: Array) -> Array:
    """The commonest categories get an indicator each, and all the rarer ones share the last."""
    counts = np.append(np.bincount(_codes(column)), 0)
    seen = np.roll(np.flatnonzero(counts), -1 if counts[0] else 0)
    indicators = np.where(counts > 0, MAX_INDICATORS - 1, -1)
    if len(seen) >= MAX_INDICATORS:
        seen = seen[np.sort(np.argsort(counts[seen], kind="stable")[1 - MAX_INDICATORS :])]
    indicators[seen] = np.arange(len(seen))
    return indicators
