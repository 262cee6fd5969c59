"""Rows that equal another but for rounding or blank cells.

As in record linkage (Fellegi and Sunter 1969), agreement in a cell counts for as much as it is
rare. Pairs that chance would hardly give in the whole table show that it has copies. Then a row
is joined to one that chance would hardly give that row.
"""

import numpy as np

from heldout.stats.arrays import Array

_COLUMNS, _SAMPLE = 24, 2000
_PAIRS_PER_ROW, _PAIRS_AT_ONCE = 300, 2_000_000
# Natural logarithm of the odds against a chance pair.
_MARGIN = 3
_UNITS = 10.0 ** np.arange(-6, 7)


def near_copies(x: Array, scaled: Array) -> tuple[Array, Array]:
    """Pairs of rows, of which the first has lost digits or cells of the second.

    The rows of `x` are distinct and in no particular order. Only `scaled` columns can be rounded.
    """
    sample = x[:_SAMPLE]
    ordered = np.sort(sample, axis=0)
    variety = (ordered[1:] > ordered[:-1]).sum(axis=0)
    columns = np.argsort(-variety, kind="stable")[: min(_COLUMNS, np.count_nonzero(variety))]
    rows = np.arange(len(x))
    if len(columns) < 2 or len(x) < 10:
        return rows[:0], rows[:0]
    filled = np.where(np.isnan(sample), np.nan_to_num(ordered[0]), sample)
    spread = filled.std(axis=0) * scaled
    index = _Index(x[:, columns], spread[columns])
    copy, original = _confirmed(x, spread, index.search(rows[:_SAMPLE], pairs=len(x) ** 2 / 2))
    # A stray few bias no score, and are as likely to be relatives as copies.
    if len(np.unique(np.maximum(copy, original))) < max(3, len(sample) / 100):
        return rows[:0], rows[:0]
    return _confirmed(x, spread, index.search(rows, pairs=len(x)))


def _confirmed(x: Array, spread: Array, pairs: tuple[Array, Array]) -> tuple[Array, Array]:
    """Those that fit in every column. A row that fits two different ones is a copy of neither."""
    fits = _fits(x[pairs[0]], x[pairs[1]], spread)
    copy, original = pairs[0][fits], pairs[1][fits]
    _, first, which = np.unique(copy, return_index=True, return_inverse=True)
    a, b = x[original], x[original[first][which]]
    clear = ~np.isin(copy, copy[~(_fits(a, b, spread) | _fits(b, a, spread))])
    return copy[clear], original[clear]


class _Index:
    """Each column in order, so that the rows which fit a cell are a range."""

    def __init__(self, x: Array, spread: Array) -> None:
        self.x, self.spread = x, spread
        self.order = np.argsort(x.T, axis=1)
        self.values = np.take_along_axis(x.T, self.order, axis=1)
        self.present = (~np.isnan(x)).sum(axis=0)
        ranks = np.column_stack([np.searchsorted(v, c) for v, c in self._columns(x[:_SAMPLE])])
        # Columns that say the same share one vote.
        self.weight = 1 / (np.corrcoef(ranks.T) ** 20).sum(axis=0)

    def search(self, rows: Array, pairs: float) -> tuple[Array, Array]:
        """What fits these rows better than any of so many `pairs` would by chance."""
        x, total = self.x[rows], len(self.x)
        slack, blank = _slack(x, self.spread), np.isnan(x)
        low = np.column_stack([np.searchsorted(v, c) for v, c in self._columns(x - slack)])
        high = np.column_stack([v.searchsorted(c, "right") for v, c in self._columns(x + slack)])
        sizes = np.where(blank, total, high - low)
        evidence = np.where(blank, 0, self.weight * np.log(self.present / np.maximum(sizes, 1)))
        # Two ranges are searched, since the other row may be blank in one of their columns.
        rarest = np.argsort(sizes, axis=1)[:, : 1 + blank.any()]
        telling = evidence.sum(axis=1) >= (needed := np.log(pairs) + _MARGIN)
        row = np.repeat(np.flatnonzero(telling), rarest.shape[1])
        column = rarest[telling].ravel()
        size = np.where(blank[row, column], 0, sizes[row, column])
        cheap = np.argsort(size, kind="stable")
        cheap = cheap[np.cumsum(size[cheap]) <= _PAIRS_PER_ROW * len(rows) + _PAIRS_AT_ONCE]
        found = []
        for some in np.array_split(cheap, 1 + size[cheap].sum() // _PAIRS_AT_ONCE):
            at = np.repeat(some, size[some])
            step = np.arange(len(at)) - np.repeat(np.cumsum(size[some]) - size[some], size[some])
            a, b = row[at], self.order[column[at], low[row[at], column[at]] + step]
            keep = rows[a] != b
            for j in range(x.shape[1]):
                a, b = a[keep], b[keep]
                keep = ~(np.abs(x[a, j] - self.x[b, j]) > slack[a, j])
            keep &= (evidence[a] * ~np.isnan(self.x[b])).sum(axis=1) >= needed
            found.append((rows[a[keep]], b[keep]))
        copy, original = map(np.concatenate, zip(*found, strict=True))
        return copy, original

    def _columns(self, x: Array) -> "zip[tuple[Array, Array]]":
        return zip(self.values, x.T, strict=True)


def _fits(copy: Array, original: Array, spread: Array) -> Array:
    return np.asarray(~(np.abs(copy - original) > _slack(copy, spread)).any(axis=1))


def _slack(x: Array, spread: Array) -> Array:
    """How far each value may be from the one that was rounded to it, or to single precision.

    Nobody rounds so far that a column is lost, and a whole number seldom to tens.
    """
    unit, size = np.zeros(x.shape), np.abs(x)
    for each in _UNITS:
        steps, possible = x / each, each <= spread * (4 if each <= 1 else 0.1)
        unit[possible & (np.abs(steps - steps.round()) <= 1e-12 * size / each)] = each
    return np.asarray(unit / 2 * (1 + 1e-9) + 1e-7 * np.minimum(size, 100 * spread))
