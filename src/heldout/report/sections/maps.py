"""Pictures of the rows outside the test part."""

import numpy as np
from matplotlib.axes import Axes

from heldout.analyses.association import feature_columns
from heldout.data.table import Table
from heldout.display.blocks import Block, Chart, ChartData
from heldout.display.plots import name_rows
from heldout.display.style import CLASS_COLOURS, INK, MARKERS, PALE
from heldout.report.facts import Facts
from heldout.report.points import LIMIT, cloud, rounded, scatter
from heldout.seeds import derive_rng
from heldout.stats import numbers
from heldout.stats.arrays import Array

OTHERS = "(others)"
MOST_CLASSES = 26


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
        shown.append(Chart("map", "Map of the data", caption, lambda ax: _map(sample(), seed, ax)))
    numeric = [k for k, feature in enumerate(features) if feature.kind == "number"]
    if numeric and (facts.target.is_regression or len(features) == 1):
        caption = f"The feature most correlated with the target, for {which}."
        title = "The most correlated feature"
        shown.append(Chart("feature", title, caption, lambda ax: _strongest(sample(), numeric, ax)))
    return shown


def _map(table: Table, seed: int, ax: Axes) -> ChartData:
    from sklearn.utils.extmath import randomized_svd

    matrix = _standardised(feature_columns(table.x, table.schema.features)[0])
    state = int(derive_rng(seed, "report", "components").integers(2**31))
    left, sizes, _ = randomized_svd(matrix, 2, n_iter=5, random_state=state)
    x, y = (rounded(component) for component in (left * sizes).astype(float).T)
    explained = sizes**2 / (np.square(matrix).sum(dtype=float) or 1)
    kind, names = _kinds(table)
    order = np.lexsort((y, x, kind))
    x, y, kind = x[order], y[order], kind[order]
    for k in np.unique(kind):
        colour = PALE if names[k] == OTHERS else CLASS_COLOURS[k % len(CLASS_COLOURS)]
        look = {"label": names[k], "marker": MARKERS[k % len(MARKERS)]}
        cloud(ax, x[kind == k], y[kind == k], colour, len(x), **look)
    across, up = (f"PC{k + 1} ({share:.0%} of the variance)" for k, share in enumerate(explained))
    ax.set(xlabel=across, ylabel=up)
    return {"pc1": x, "pc2": y, "kind": np.array(names)[kind]}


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
    if not target.is_classification:
        cuts = np.unique(np.quantile(first, [1 / 3, 2 / 3]))
        name, ends = target.columns[0], [numbers.number(float(cut)) for cut in cuts]
        names = [f"{name} ≤ {ends[0]}", *(f"≤ {end}" for end in ends[1:]), f"> {ends[-1]}"]
        return np.searchsorted(cuts, first), names
    if target.is_multilabel:
        return first.astype(int), [f"{target.columns[0]}: {name}" for name in target.classes]
    if len(target.classes) <= MOST_CLASSES:
        return first.astype(int), list(target.classes)
    commonest = np.argsort(-np.bincount(first.astype(int)), kind="stable")[: len(MARKERS)]
    kind = np.zeros(len(target.classes), int)
    kind[commonest] = np.arange(1, len(commonest) + 1)
    return kind[first.astype(int)], [OTHERS, *(target.classes[k] for k in commonest)]


def _strongest(table: Table, numeric: list[int], ax: Axes) -> ChartData:
    target, y = table.schema.target, table.y.reshape(len(table), -1)[:, :1].astype(float)
    best = numeric[int(np.abs(_standardised(table.x[:, numeric]).T @ _standardised(y)).argmax())]
    name, x = table.schema.features[best].name, table.x[:, best]
    across, up = scatter(x, y[:, 0])
    cloud(ax, across, up, INK)
    ax.set(xlabel=name, ylabel=target.columns[0])
    if target.is_classification:
        name_rows(ax, target.classes)
        return {"feature": across, "target": np.array(target.classes)[up.astype(int)]}
    pair = _standardised(np.c_[x, y][np.isfinite(x)])
    r = float(pair.prod(axis=1).sum() / max(len(pair), 1))
    ax.set_title(f"r = {numbers.number(r, 2)}")
    return {"feature": across, "target": up}
