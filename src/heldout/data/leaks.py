"""Features that all but give the answer."""

import numpy as np

from heldout.data.table import Table
from heldout.stats.arrays import Array

ALONE, TOGETHER = 0.85, 0.999
_ROWS, _CELLS, _TERMS = 20_000, 4_000_000, 30


def sample(table: Table) -> Table:
    """Rows come in the order of their hashes, so the first ones are a random sample."""
    rows = np.clip(_CELLS // table.x.shape[1], 200, _ROWS)
    return table if len(table) <= rows else table.take(np.arange(rows))


def explained_alone(table: Table) -> Array:
    """The share of the target's variation that each feature explains, by any function.

    With the rows sorted by the feature, this compares how much neighbours' targets differ with
    how much any two do, as Chatterjee's (2021) coefficient does. Missing values sort together,
    and neighbours from one unit do not count. Of several targets, the best explained counts.
    """
    order = np.argsort(table.x.T, axis=1, kind="stable")
    unit = table.units.ids[order]
    apart = unit[:, 1:] != unit[:, :-1]
    pairs = apart.sum(axis=1)
    best = np.zeros(len(order))
    for y in table.y.reshape(len(table), -1).T:
        _, code, counts = np.unique(y, return_inverse=True, return_counts=True)
        if table.schema.target.task == "regression":
            rank = (np.cumsum(counts) - counts / 2)[code]
            differences, usual = np.diff(rank[order]) ** 2, 2 * rank.var()
        else:
            differences, usual = np.diff(code[order]) != 0, 1 - ((counts / len(y)) ** 2).sum()
        # With a handful of cases, one of many features sorts them together by chance.
        if len(y) - counts.max() >= 3:
            share = 1 - (differences * apart).sum(axis=1) / np.maximum(pairs, 1) / usual
            best = np.maximum(best, np.where(pairs >= 10, share, 0))
    return best


def linear_formula(table: Table) -> list[int]:
    """Features of which a numeric target is, all but exactly, a weighted sum."""
    numeric = np.array([feature.kind != "category" for feature in table.schema.features])
    usable = np.flatnonzero(numeric & (np.isnan(table.x).mean(axis=0) <= 0.2))
    for y in table.y.reshape(len(table), -1).T:
        if terms := _forward_selection(table.x[:, usable], y):
            return sorted(usable[terms].tolist())
    return []


def _forward_selection(x: Array, y: Array) -> list[int]:
    gaps = np.isnan(x)
    if (complete := ~gaps.any(axis=1)).sum() >= 50:
        x, y = x[complete], y[complete]
    else:
        x = np.where(gaps, np.nanmean(x, axis=0), x)
    if not x.shape[1] or not y.std():
        return []
    x, y = _unit_length(x), _unit_length(y)
    rest, residual, chosen = x.copy(), y.copy(), []
    # Many steps among very many features would fit any target.
    for _ in range(min(_TERMS if x.shape[1] < len(y) / 2 else 4, x.shape[1], len(y) // 5)):
        lengths = np.einsum("ij,ij->j", rest, rest)
        gains = np.where(lengths > 1e-12, (residual @ rest) ** 2 / np.maximum(lengths, 1e-12), 0)
        chosen.append(best := int(gains.argmax()))
        if not gains[best]:
            break
        direction = rest[:, best] / np.sqrt(lengths[best])
        residual -= direction * (direction @ residual)
        rest -= np.outer(direction, direction @ rest)
        if residual @ residual < 1 - TOGETHER:
            weights = np.linalg.lstsq(x[:, chosen], y)[0]
            return [j for j, weight in zip(chosen, weights, strict=True) if abs(weight) > 0.01]
    return []


def _unit_length(values: Array) -> Array:
    centred = values - values.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(length > 0, length, 1))
