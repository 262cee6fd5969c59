"""Parts of tables and of predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.data.table import Table
from heldout.protocol.splits import divide
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


def share_of(table: Table, share: float, seed: int) -> Array:
    """About that share of the rows: whole units, stratified, or the latest of a series."""
    if share >= 1:
        return np.arange(len(table))
    if table.units.kind == "group":
        # A cut in time as well would leave only a corner of the table.
        table = replace(table, units=replace(table.units, time=None))
    rows = np.flatnonzero(divide(table, [1 - share, share], seed) == 1)
    return rows if len(rows) else np.arange(len(table))


def rows_of(predictions: Predictions, rows: Array | slice) -> Predictions:
    scores = None if predictions.scores is None else predictions.scores[rows]
    return replace(predictions, predicted=predictions.predicted[rows], scores=scores)


def joined(parts: Sequence[Predictions]) -> Predictions:
    scores = [part.scores for part in parts if part.scores is not None]
    return Predictions(
        np.concatenate([part.predicted for part in parts]),
        np.concatenate(scores) if len(scores) == len(parts) else None,
        all(part.probabilistic for part in parts),
    )
