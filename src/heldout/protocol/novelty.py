"""Which new rows are unlike all the rows that a model has seen."""

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.table import Table
from heldout.stats.arrays import Array

FALSE_ALARMS = 0.05
# With this share of its numbers at their column's minimum, a table is taken as spectra or counts.
SPARSE = 0.7
MAX_TRAIN_ROWS = 10_000
MAX_PROBES = 2_000
BLOCK_CELLS = 4_000_000
# A value is at fault from this share of its column's range beyond either end.
BEYOND = 0.1
MOST_NAMED, FAULT_CELLS = 5, 200_000


def unfamiliar(train: Table, new: Table) -> Array:
    """Rows with an unseen category, or far from their nearest training row.

    Far is beyond the distance at which 95% of the training rows find a row of another unit, so
    about one in twenty new units like the training rows is marked too. Columns are scaled by their
    range, since standard deviations would let rare values decide.
    """
    features = train.schema.features
    kinds = {name: COLUMN_KINDS[name] for name in {feature.kind for feature in features}}
    numeric = np.array([kinds[feature.kind].is_numeric for feature in features])
    categorical = [i for i, feature in enumerate(features) if kinds[feature.kind].is_categorical]
    marked = np.zeros(len(new), dtype=bool)
    for column in categorical:
        marked |= ~np.isin(new.x[:, column], train.x[:, column]) & ~np.isnan(new.x[:, column])
    # Rows come in the order of their hashes, so the first ones are a random sample.
    train = train.take(np.arange(min(len(train), MAX_TRAIN_ROWS)))
    numeric &= ~np.isnan(train.x).all(axis=0)
    if not numeric.any() and not categorical:
        return marked
    x, other = _coordinates(train, new, numeric, categorical)
    units, numbers = train.units.ids, x[:, : numeric.sum()]
    sparse = numbers.size and np.mean(numbers == numbers.min(axis=0)) >= SPARSE
    probes, ruler = np.arange(len(x)), x
    if x.shape[1] > len(x) and not sparse:
        # Over very many columns, the rows that set the ranges are measurably closer than new
        # ones. So half of the units set them, and the other half say what is usual.
        half = np.unique(units, return_inverse=True)[1] % 2 == 0
        probes, ruler = np.flatnonzero(~half), x[half]
    low, span = ruler.min(axis=0), np.ptp(ruler, axis=0)
    # Every new row is later than the training rows, which is no news.
    dates = [i for i, c in enumerate(np.flatnonzero(numeric)) if features[c].kind == "date"]
    span[dates] = 0
    span[span == 0] = np.inf
    x, other, probes = (x - low) / span, (other - low) / span, probes[:MAX_PROBES]

    def far(x: Array, rows: Array, quantile: float = 1 - FALSE_ALARMS, margin: int = 1) -> Array:
        usual = _nearest(x, x[probes], units[probes, None] == units)
        limit = margin * np.quantile(usual, quantile, method="higher") if len(usual) else np.inf
        # Distances formed from inner products are not exactly zero for copies.
        return np.asarray(_nearest(x, rows) > limit + 1e-5)

    if not sparse:
        return marked | far(x, other)
    # Which peaks are present tells more than their height, so directions are compared; of the
    # heights, only the grossly strange ones count.
    x, other = np.sqrt(x), np.sqrt(np.abs(other))
    marked |= far(x, other, quantile=1, margin=2)
    centre = x.mean(axis=0)
    return marked | far(_directions(x - centre), _directions(np.minimum(other, 1) - centre))


def columns_at_fault(train: Table, new: Table, marked: Array) -> Array:
    """For each marked row, the columns with an unseen category or a value beyond their range.

    Failing those, the columns in which it differs most from its nearest training row.
    """
    features, texts = train.schema.features, np.full(len(new), "", dtype=object)
    kinds = [COLUMN_KINDS[feature.kind] for feature in features]
    coded = np.array([kind.is_categorical for kind in kinds])
    low, high = np.fmin.reduce(train.x), np.fmax.reduce(train.x)
    measured = [k.is_numeric and f.kind != "date" for k, f in zip(kinds, features, strict=True)]
    span = np.where((high > low) & measured, high - low, np.inf)
    seen = {column: np.unique(train.x[:, column]) for column in np.flatnonzero(coded)}
    sample = train.x[: max(1, FAULT_CELLS // len(features))]
    for index in np.flatnonzero(marked):
        row = new.x[index]
        faults = np.nan_to_num(np.maximum(low - row, row - high) / span)
        for column, codes in seen.items():
            faults[column] = np.inf if row[column] >= 0 and row[column] not in codes else 0
        if faults.max() <= (least := BEYOND):
            gaps = np.nan_to_num(np.where(coded, np.abs(sample - row) > 0, (sample - row) / span))
            faults = np.abs(gaps[np.einsum("ij,ij->i", gaps, gaps).argmin()])
            least = faults.max() / 2
        worst = np.argsort(-faults, kind="stable")[:MOST_NAMED]
        texts[index] = " | ".join(features[k].name for k in worst if faults[k] > least)
    return texts


def _coordinates(train: Table, new: Table, numeric: Array, categorical: list[int]) -> list[Array]:
    """The numbers of both tables, with medians for missing ones, and then indicators."""
    present = train.x[:, numeric]
    medians = np.nanmedian(present, axis=0) if present.size else 0
    tables = (train, new)
    blocks = [[np.where(np.isnan(t.x[:, numeric]), medians, t.x[:, numeric])] for t in tables]
    if categorical:
        encoder = COLUMN_KINDS["category"].transformer(False).fit(train.x[:, categorical])
        for block, table in zip(blocks, tables, strict=True):
            block.append(encoder.transform(table.x[:, categorical]))
    return [np.hstack(block) for block in blocks]


def _directions(x: Array) -> Array:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def _nearest(x: Array, rows: Array, excluded: Array | None = None) -> Array:
    """Each row's distance to the nearest of `x`, but for the pairs that are `excluded`."""
    lengths, step = np.einsum("ij,ij->i", x, x), max(1, BLOCK_CELLS // len(x))
    nearest = np.einsum("ij,ij->i", rows, rows)
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        partial = (-2 * rows[block]) @ x.T
        partial += lengths
        if excluded is not None:
            partial[excluded[block]] = np.inf
        nearest[block] += partial.min(axis=1)
    return np.asarray(np.sqrt(np.maximum(nearest, 0)))
