"""Numbers and dates in the form that suits models of distances and smooth curves."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from heldout.stats.arrays import Array

SAMPLE_ROWS = 10_000
SKEWED = 1.5
LIMIT = 5  # standard deviations
CALENDAR = ("", " weekday", " year sine", " year cosine", " day sine", " day cosine")


class RobustNumbers(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Impute medians and mark the gaps, compress skewed columns, standardise, and bound outliers.

    Every step keeps the order of a column's values.
    """

    def fit(self, x: Any, y: Any = None) -> Self:
        self.names_ = [str(name) for name in getattr(x, "columns", range(x.shape[1]))]
        x = np.asarray(x, dtype=float)
        x = x[:: -(-len(x) // SAMPLE_ROWS)]
        gaps = np.isnan(x)
        self.marked_ = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
        x = np.where(gaps.all(axis=0), 0, x)
        self.median_ = (np.nanmedian if gaps.any() else np.median)(x, axis=0)
        x = np.where(gaps, 0, x - self.median_)
        centred = x - x.mean(axis=0)
        squares = centred * centred
        skewed = np.abs((squares * centred).mean(axis=0)) > SKEWED * squares.mean(axis=0) ** 1.5
        self.skewed_ = np.flatnonzero(skewed)
        distances = np.abs(x[:, self.skewed_])
        self.spread_ = np.array([np.median(each[each > 0]) for each in distances.T])
        x = self._compressed(x)
        self.mean_, self.scale_ = x.mean(axis=0), np.where(np.ptp(x, axis=0), x.std(axis=0), np.inf)
        return self

    def transform(self, x: Any) -> Array:
        x = np.asarray(x, dtype=float) - self.median_
        gaps = np.isnan(x)
        x[gaps] = 0
        x = self._compressed(x)
        x -= self.mean_
        x /= LIMIT * self.scale_
        np.arctan(x, out=x)
        x *= LIMIT
        return np.hstack([x, gaps[:, self.marked_]]) if len(self.marked_) else np.asarray(x)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = self.names_ if input_features is None else list(input_features)
        return np.array([*names, *(f"{names[k]} missing" for k in self.marked_)], dtype=object)

    def _compressed(self, x: Array) -> Array:
        """The inverse hyperbolic sine is linear near the median and logarithmic far from it."""
        x[:, self.skewed_] = np.arcsinh(x[:, self.skewed_] / self.spread_)
        return x


class Calendar(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Days since 1970 with their weekday, season and time of day, where those recur."""

    def fit(self, x: Any, y: Any = None) -> Self:
        self.names_, days = [str(name) for name in x.columns], np.asarray(x, dtype=float)
        span = np.nan_to_num(np.fmax.reduce(days) - np.fmin.reduce(days))
        timed = (days % 1 > 0).any(axis=0) & (span > 2)
        self.kept_ = np.concatenate([span >= 0, span > 14, span > 400, span > 400, timed, timed])
        return self

    def transform(self, x: Any) -> Array:
        days = np.asarray(x, dtype=float)
        angles = (2 * np.pi * days / 365.2425, 2 * np.pi * (days % 1))
        waves = [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
        return np.asarray(np.hstack([days, (np.floor(days) + 3) % 7, *waves])[:, self.kept_])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = [name + part for part in CALENDAR for name in self.names_]
        return np.asarray(np.array(names, dtype=object)[self.kept_])
