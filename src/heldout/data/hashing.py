"""Hashes of cells and rows that depend on values alone.

They use BLAKE2 and integer arithmetic, so they are the same on every machine and version.
"""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns import Column
from heldout.data.names import fold
from heldout.data.numbers import number
from heldout.data.table import Table
from heldout.stats.arrays import Array


def mix(z: Array) -> Array:
    """The SplitMix64 finaliser (Steele, Lea and Flood 2014)."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(z ^ (z >> np.uint64(31)))


def text_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def cell_hashes(column: Column, salt: str | None = None) -> Array:
    """A uint64 a row, salted with the column's name; 0 for a missing value."""
    missing = np.isnan(column.values)
    if column.is_coded:
        labels = np.array([*map(_label_bits, column.labels), 0], dtype=np.uint64)
        bits = labels[np.where(missing, -1, column.values).astype(int)]
    else:
        bits = _number_bits(column.values)
    hashes = mix(bits + np.uint64(text_hash(fold(column.name) if salt is None else salt)))
    hashes[missing] = 0
    return hashes


def row_hashes(columns: Iterable[Column], rows: int) -> Array:
    """A sum over the cells, so neither the order of the columns nor an empty one matters."""
    total = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        total += cell_hashes(column)
    return total


def matrix_hashes(x: Array) -> Array:
    """A hash of each row of `Table.x`, comparable between tables with the same features."""
    salts = mix(np.arange(1, x.shape[1] + 1, dtype=np.uint64))
    blocks = np.array_split(x, 1 + x.size // 2**16)
    bits = (_number_bits(np.where(np.isnan(block), np.inf, block)) for block in blocks)
    return np.concatenate([mix(block + salts).sum(axis=1, dtype=np.uint64) for block in bits])


def values_hash(table: Table, extra: Sequence[str] = ()) -> str:
    """Of the values, row for row, whatever the columns' names and order or the labels' spelling."""
    target, salts = table.schema.target, mix(np.arange(1, len(table) + 1, dtype=np.uint64))

    def column_hash(values: Array, coded: bool) -> int:
        if coded:
            _, first, code = np.unique(values, return_index=True, return_inverse=True)
            values = np.where(np.isnan(values), np.nan, first[code])
        return int(mix(_number_bits(np.where(np.isnan(values), np.inf, values)) + salts).sum())

    coded = (not COLUMN_KINDS[feature.kind].is_numeric for feature in table.schema.features)
    hashes = (
        sorted(map(column_hash, table.x.T, coded)),
        [column_hash(y, target.is_classification) for y in table.y.reshape(len(table), -1).T],
        [column_hash(table.extra[name], False) for name in extra],
    )
    return f"{text_hash(repr(hashes)):016x}"


def _number_bits(values: Array) -> Array:
    """Rounded to about 11 digits, since spreadsheets keep only 15 when they save."""
    bits = (values + 0.0).view(np.uint64)
    return np.asarray((bits + np.uint64(2**15)) >> np.uint64(16))


def _label_bits(label: str) -> int:
    value = number(label) if label[0] in "+-.0123456789" and len(label) < 12 else None
    if value is not None:
        return int(_number_bits(np.array([value]))[0])
    return text_hash(label.lower() if label.lower() in ("true", "false") else label)
