"""Parts of tables."""

from dataclasses import replace

import numpy as np

from heldout.data.table import Table
from heldout.protocol.splits import divide
from heldout.stats.arrays import Array


def share_of(table: Table, share: float, seed: int) -> Array:
    """About that share of the rows: whole units, stratified, or the latest of a series."""
    if share >= 1:
        return np.arange(len(table))
    if table.units.kind == "group":
        # A cut in time as well would leave only a corner of the table.
        table = replace(table, units=replace(table.units, time=None))
    rows = np.flatnonzero(divide(table, [1 - share, share], seed) == 1)
    return rows if len(rows) else np.arange(len(table))
