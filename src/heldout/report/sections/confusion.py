"""Which classes are taken for which."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from heldout.display.blocks import Block, Chart, ChartData
from heldout.display.labels import SIZE, width
from heldout.display.plots import name_columns, name_rows
from heldout.display.style import CLASS_COLOURS, COLUMN, INK
from heldout.report.scored import ScoredRows
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

MOST_SHOWN = 30
MOST_IN_A_COLUMN = 10
SMALLEST_TEXT = 5


def of_classes(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    classes = np.array(scored.facts.target.classes)

    def plot(ax: Axes) -> ChartData:
        size = len(classes)
        pair = scored.truth.astype(int) * size + predictions.predicted.astype(int)
        counts = np.bincount(pair, minlength=size**2).reshape(size, size)
        true, said = np.nonzero(counts)
        table = {"observed": classes[true], "predicted": classes[said], "rows": counts[true, said]}
        names = classes.tolist()
        if size > MOST_SHOWN:
            kept = _most(counts.sum(axis=1) - counts.diagonal(), MOST_SHOWN - 1)
            counts = _merged(_merged(counts, kept).T, kept).T
            names = [*classes[kept], "(others)"]
        _matrix(ax, counts, counts.sum(axis=1, keepdims=True), names, names, zeros=size <= 5)
        ax.set(xlabel="Predicted", ylabel="Observed")
        return table

    caption = "Counts of rows, shaded by their share of the observed class."
    if len(classes) > MOST_SHOWN:
        caption += (
            f" The {MOST_SHOWN - 1} classes with the most errors are named, and the CSV has all. "
            "The last cell includes mistakes among the others."
        )
    wide = len(classes) > MOST_IN_A_COLUMN
    return [Chart("confusion", "Confusion matrix", caption, plot, 0.65 if wide else 0.8, wide)]


def of_labels(scored: ScoredRows, predictions: Predictions) -> list[Block]:
    labels = np.array(scored.facts.target.columns)

    def plot(ax: Axes) -> ChartData:
        case, said = scored.cases, predictions.predicted.astype(bool)
        kinds = {"true_positives": case & said, "false_negatives": case & ~said}
        kinds |= {"false_positives": ~case & said, "true_negatives": ~case & ~said}
        counts = np.column_stack([rows.sum(axis=0) for rows in kinds.values()])
        table = {"label": labels} | dict(zip(kinds, counts.T, strict=True))
        kept = _most(counts[:, 1] + counts[:, 2], MOST_SHOWN)
        totals = counts[kept].reshape(-1, 2, 2).sum(axis=2).repeat(2, axis=1)
        _matrix(ax, counts[kept], totals, labels[kept].tolist(), ["TP", "FN", "FP", "TN"])
        return table

    caption = (
        "True positives, false negatives, false positives and true negatives, shaded by their "
        "share of the rows that have, or that lack, the label."
    )
    if len(labels) > MOST_SHOWN:
        caption += f" These {MOST_SHOWN} labels have the most errors; the CSV has all."
    aspect = max(0.8, 0.07 * min(len(labels), MOST_SHOWN))
    return [Chart("confusion", "Decisions by label", caption, plot, aspect)]


def _most(errors: Array, how_many: int) -> Array:
    return np.sort(np.argsort(-errors, kind="stable")[:how_many])


def _merged(counts: Array, kept: Array) -> Array:
    return np.vstack([counts[kept], counts.sum(axis=0) - counts[kept].sum(axis=0)])


def _matrix(
    ax: Axes, counts: Array, totals: Array, rows: list[str], columns: list[str], zeros: bool = True
) -> None:
    share = np.ma.masked_equal(counts / np.maximum(totals, 1), 0)
    shades = LinearSegmentedColormap.from_list("share", ["#e6ecf3", CLASS_COLOURS[0]])
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    ax.pcolor(*edges, share, cmap=shades, vmin=0, vmax=1)
    ax.spines[:].set_visible(True)
    name_rows(ax, rows, resize=False)
    name_columns(ax, columns)
    room = 0.6 * COLUMN * (1 + (len(columns) > MOST_IN_A_COLUMN)) / len(columns)
    size = round(min(SIZE + 1, SIZE * room / width(str(counts.max()))), 1)
    for y, x in np.argwhere(((counts > 0) | zeros) & (size >= SMALLEST_TEXT)):
        colour = "white" if share.filled(0)[y, x] > 0.55 else INK
        count = ax.text(x, y, str(counts[y, x]), size=size, c=colour, ha="center", va="center")
        count.set_in_layout(False)
