"""Pictures of the rows outside the test part."""

import numpy as np

from heldout.data.table import Table
from heldout.report.blocks import Block, Chart
from heldout.report.facts import Facts
from heldout.report.plot import Axis, Plot
from heldout.report.points import LIMIT, cloud, rounded, scatter
from heldout.report.style import CLASS_COLOURS, INK, MARKERS, PALE
from heldout.seeds import derive_rng
from heldout.stats import numbers
from heldout.stats.arrays import Array

OTHERS = "(others)"
MOST_CLASSES = 26
COMMONEST_CATEGORIES = 8


def charts(facts: Facts) -> list[Block]:
    table, seed = facts.outcome.development.table, facts.outcome.config.seed
    rows = "rows" if facts.nested else "non-test rows"
    which = f"all {len(table):,} {rows}"
    if len(table) > LIMIT:
        which = f"a random {LIMIT} of the {len(table):,} {rows}"

    def sample() -> Table:
        return table.take(
            np.sort(derive_rng(seed, "report", "map").permutation(len(table))[:LIMIT])
        )

    features = table.schema.features
    shown: list[Block] = []
    if len(features) > 1:
        caption = (
            f"The first two principal components of the standardised features, for {which}. "
            "A model may separate what overlaps here."
        )
        shown.append(Chart("map", "Map of the data", caption, lambda: _map(sample(), seed)))
    numeric = [k for k, feature in enumerate(features) if feature.kind == "number"]
    if numeric and (facts.target.task == "regression" or len(features) == 1):
        caption = f"The feature most correlated with the target, for {which}."
        title = "The points behind the correlation"
        shown.append(Chart("feature", title, caption, lambda: _strongest(sample(), numeric)))
    return shown


def _map(table: Table, seed: int) -> Plot:
    from sklearn.utils.extmath import randomized_svd

    matrix = _standardised(_encoded(table))
    state = int(derive_rng(seed, "report", "components").integers(2**31))
    left, sizes, _ = randomized_svd(matrix, 2, n_iter=5, random_state=state)
    x, y = (rounded(component) for component in (left * sizes).astype(float).T)
    explained = sizes**2 / (np.square(matrix).sum(dtype=float) or 1)
    kind, names = _kinds(table)
    order = np.lexsort((y, x, kind))
    x, y, kind = x[order], y[order], kind[order]
    marks = [
        cloud(x[kind == k], y[kind == k], *_look(k, names[k]), among=len(x))
        for k in np.unique(kind)
    ]
    axes = [Axis(f"PC{k + 1} ({share:.0%} of the variance)") for k, share in enumerate(explained)]
    return Plot(axes[0], axes[1], marks, {"pc1": x, "pc2": y, "kind": np.array(names)[kind]})


def _look(index: int, name: str) -> tuple[str, str, str]:
    colour = PALE if name == OTHERS else CLASS_COLOURS[index % len(CLASS_COLOURS)]
    return colour, name, MARKERS[index % len(MARKERS)]


def _encoded(table: Table) -> Array:
    """Numbers as they are, and a column for each of a category's commonest values."""
    named = np.array([feature.kind == "category" for feature in table.schema.features])
    columns = [table.x[:, ~named]]
    for codes in table.x[:, named].T:
        values, counts = np.unique(codes, return_counts=True)
        columns.append(
            codes[:, None] == values[np.argsort(-counts, kind="stable")[:COMMONEST_CATEGORIES]]
        )
    return np.hstack(columns, dtype=float)


def _standardised(matrix: Array) -> Array:
    """A missing value sits at its column's mean."""
    known = np.isfinite(matrix)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, matrix - matrix.sum(axis=0, where=known) / counts, 0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)
    return np.asarray(centred / np.where(spread > 0, spread, 1), dtype=np.float32)


def _kinds(table: Table) -> tuple[Array, list[str]]:
    """What each dot is coloured by."""
    target, first = table.schema.target, table.y.reshape(len(table), -1)[:, 0]
    if target.task == "regression":
        cuts = np.unique(np.quantile(first, [1 / 3, 2 / 3]))
        name, ends = target.columns[0], [numbers.number(float(cut)) for cut in cuts]
        names = [f"{name} ≤ {ends[0]}", *(f"≤ {end}" for end in ends[1:]), f"> {ends[-1]}"]
        return np.searchsorted(cuts, first), names
    if target.task == "multilabel":
        return first.astype(int), [f"{target.columns[0]}: {name}" for name in target.classes]
    if len(target.classes) <= MOST_CLASSES:
        return first.astype(int), list(target.classes)
    commonest = np.argsort(-np.bincount(first.astype(int)), kind="stable")[: len(MARKERS)]
    kind = np.zeros(len(target.classes), int)
    kind[commonest] = np.arange(1, len(commonest) + 1)
    return kind[first.astype(int)], [OTHERS, *(target.classes[k] for k in commonest)]


def _strongest(table: Table, numeric: list[int]) -> Plot:
    target, y = table.schema.target, table.y.reshape(len(table), -1)[:, :1].astype(float)
    best = numeric[int(np.abs(_standardised(table.x[:, numeric]).T @ _standardised(y)).argmax())]
    name, x = table.schema.features[best].name, table.x[:, best]
    y_axis, title = Axis(target.columns[0], names=target.classes), ""
    if target.task == "regression":
        pair = _standardised(np.c_[x, y][np.isfinite(x)])
        title = f"r = {numbers.number(float(pair.prod(axis=1).sum() / max(len(pair), 1)), 2)}"
    across, up = scatter(x, y[:, 0])
    points = {
        "feature": across,
        "target": np.array(target.classes)[up.astype(int)] if target.classes else up,
    }
    return Plot(Axis(name), y_axis, [cloud(across, up, INK)], points, title=title)
