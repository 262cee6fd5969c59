"""Steps for tables of counts, which work on the raw columns, before imputation and scaling.

`model.joblib` carries this code, so it uses no config and no pyarrow.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from heldout.stats.arrays import Array


class CountStep(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Changes the columns of counts in a DataFrame, and passes the others on.

    Parameters
    ----------
    columns
        Their names, or a regular expression that finds them. Left out: all columns of numbers.
    exclude
        Columns that are no counts, such as age.
    """

    def __init__(self, columns: str | list[str] | None = None, exclude: Sequence[str] = ()) -> None:
        self.columns, self.exclude = columns, exclude

    def select(self, numbers: Sequence[str]) -> list[str]:
        """The counts among these columns of numbers."""
        excluded = {self.exclude} if isinstance(self.exclude, str) else {*map(str, self.exclude)}
        listed = {*map(str, self.columns)} if isinstance(self.columns, list) else set()
        for name in sorted((listed | excluded).difference(numbers)):
            raise ValueError(f"{name!r} is no feature that holds numbers.")
        if isinstance(self.columns, str):
            listed = {*filter(re.compile(self.columns).search, numbers)}
        chosen = [n for n in numbers if (self.columns is None or n in listed) and n not in excluded]
        if not chosen:
            raise ValueError("No column of counts is left.")
        return chosen

    def fit(self, x: pd.DataFrame, y: Any = None) -> Self:
        self.columns_ = self.select(list(x.select_dtypes("number").columns))
        self._learn(self._counts(x))
        return self

    def transform(self, x: pd.DataFrame) -> pd.DataFrame:
        changed = pd.DataFrame(self._change(self._counts(x)), x.index, self.columns_, copy=False)
        return pd.concat([x.drop(columns=self.columns_), changed], axis=1)[x.columns]

    def _counts(self, x: pd.DataFrame) -> Array:
        counts = x[self.columns_].to_numpy(float)
        for index in np.flatnonzero((counts < 0).any(axis=0)):
            raise ValueError(f"Column {self.columns_[index]!r} has negative values, so no counts.")
        return counts

    def _learn(self, counts: Array) -> None:
        pass

    def _change(self, counts: Array) -> Array:
        raise NotImplementedError


class RelativeAbundance(CountStep):
    """Each count as a share of its row's total. A row of zeros stays as it is."""

    def _change(self, counts: Array) -> Array:
        totals = np.nansum(counts, axis=1, keepdims=True)
        return np.asarray(counts / np.where(totals > 0, totals, 1))


class LogCounts(CountStep):
    """The natural logarithm of each count plus `pseudocount`.

    Left out, that is the smallest positive value of the training rows: as a rule 1 for counts.
    """

    def __init__(
        self,
        pseudocount: float | None = None,
        columns: str | list[str] | None = None,
        exclude: Sequence[str] = (),
    ) -> None:
        super().__init__(columns, exclude)
        self.pseudocount = pseudocount

    def _learn(self, counts: Array) -> None:
        if self.pseudocount is not None and not self.pseudocount > 0:
            raise ValueError("`pseudocount` must be above 0.")
        positive = counts[counts > 0]
        self.pseudocount_ = self.pseudocount or (positive.min() if positive.size else 1.0)

    def _change(self, counts: Array) -> Array:
        return np.asarray(np.log(counts + self.pseudocount_))


class CentredLogRatio(LogCounts):
    """The logarithms less their row's mean (Aitchison 1982)."""

    def _change(self, counts: Array) -> Array:
        logs = super()._change(counts)
        present = np.maximum(np.isfinite(logs).sum(axis=1, keepdims=True), 1)
        return np.asarray(logs - np.nansum(logs, axis=1, keepdims=True) / present)


class PrevalenceFilter(CountStep):
    """Keeps the columns that are `above` a count in at least `min_share` of the training rows."""

    def __init__(
        self,
        min_share: float = 0.1,
        above: float = 0,
        columns: str | list[str] | None = None,
        exclude: Sequence[str] = (),
    ) -> None:
        super().__init__(columns, exclude)
        self.min_share, self.above = min_share, above

    def _learn(self, counts: Array) -> None:
        if not 0 <= self.min_share <= 1:
            raise ValueError("`min_share` must be between 0 and 1.")
        rare = np.mean(counts > self.above, axis=0) < self.min_share
        if rare.all():
            raise ValueError(f"No column is present in {self.min_share:.0%} of the rows.")
        self.removed_ = [self.columns_[index] for index in np.flatnonzero(rare)]

    def transform(self, x: pd.DataFrame) -> pd.DataFrame:
        return x.drop(columns=self.removed_)
