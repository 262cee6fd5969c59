"""Which new rows are unlike all the rows that a model has seen."""

import numpy as np

from heldout.data.table import Table
from heldout.protocol.fitting.encoding import fit_encoder
from heldout.stats.arrays import Array

FALSE_ALARMS = 0.05
# With this share of its numbers at their column's minimum, a table is taken as spectra or counts.
SPARSE = 0.7
MAX_KNOWN = 10_000
MAX_PROBES = 2_000
BLOCK_CELLS = 4_000_000


def unfamiliar(known: Table, new: Table) -> Array:
    """Rows with an unseen category, or far from their nearest known row.

    Far is beyond the distance at which 95% of the known rows find a row of another unit, so
    about one in twenty new units like the known ones is marked too. Columns are scaled by their
    range, since standard deviations would let rare values decide.
    """
    encoder = fit_encoder(known, "standard")
    marked = np.zeros(len(new), dtype=bool)
    for position, column in enumerate(encoder.categories):
        marked |= (encoder.indicator(new.x, position) < 0) & ~np.isnan(new.x[:, column])
    # Keys are hashes, so the lowest are a random sample that row order does not change.
    known = known.take(np.argsort(known.key, kind="stable")[:MAX_KNOWN])
    x, other = encoder.transform(known.x), encoder.transform(new.x)
    low, span = x.min(axis=0), np.ptp(x, axis=0)
    # Every new row is later than the known ones, which is no news.
    dates = [i for i, c in enumerate(encoder.numbers) if known.schema.features[c].kind == "date"]
    span[dates] = 0
    span[span == 0] = np.inf
    x, other = (x - low) / span, (other - low) / span
    numbers = x[:, : len(encoder.numbers)]
    if not numbers.size or np.mean(numbers == 0) < SPARSE:
        return marked | _far(x, other, known.units.ids, 1 - FALSE_ALARMS)
    # Which peaks are present tells more than their height, so directions are compared.
    x, other = np.sqrt(x), np.sqrt(np.abs(other))
    marked |= _far(x, other, known.units.ids, 1, margin=2)
    centre = x.mean(axis=0)
    x, other = _directions(x - centre), _directions(np.minimum(other, 1) - centre)
    return marked | _far(x, other, known.units.ids, 1 - FALSE_ALARMS)


def _directions(x: Array) -> Array:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def _far(x: Array, new: Array, units: Array, quantile: float, margin: float = 1) -> Array:
    usual = _nearest(x, x[:MAX_PROBES], units)
    limit = margin * np.quantile(usual, quantile, method="higher")
    # Distances formed from inner products are not exactly zero for copies.
    return np.asarray(_nearest(x, new) > limit + 1e-5)


def _nearest(x: Array, rows: Array, units: Array | None = None) -> Array:
    """Distances to the nearest of `x`; with `units`, the rows are its first, and skip their own."""
    lengths, step = np.einsum("ij,ij->i", x, x), max(1, BLOCK_CELLS // len(x))
    nearest = np.einsum("ij,ij->i", rows, rows)
    for start in range(0, len(rows), step):
        block = slice(start, min(start + step, len(rows)))
        partial = (-2 * rows[block]) @ x.T
        partial += lengths
        if units is not None:
            partial[units[block, None] == units] = np.inf
        nearest[block] += partial.min(axis=1)
    return np.asarray(np.sqrt(np.maximum(nearest, 0)))
