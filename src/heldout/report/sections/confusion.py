"""Which classes are taken for which."""

import numpy as np

from heldout.report.blocks import Block, Chart
from heldout.report.plot import Axis, Cells, Plot
from heldout.report.scored import Scored
from heldout.report.style import CLASS_COLOURS
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

MOST_SHOWN = 30
MOST_IN_A_COLUMN = 10


def of_classes(scored: Scored, predictions: Predictions) -> list[Block]:
    classes = np.array(scored.facts.target.classes)

    def plot() -> Plot:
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
        wide = size > MOST_IN_A_COLUMN
        cells = _cells(counts, counts.sum(axis=1, keepdims=True), blank=size > 5)
        axes = Axis("Predicted", names=names), Axis("Observed", names=names)
        return Plot(*axes, [cells], table, aspect=0.7 if wide else 0.85, wide=wide)

    caption = "Counts of rows, shaded by their share of the observed class."
    if len(classes) > MOST_SHOWN:
        caption += (
            f" The {MOST_SHOWN - 1} classes with the most errors are named, and the CSV has all. "
            "The last cell includes mistakes among the others."
        )
    return [Chart("confusion", "Confusion matrix", caption, plot)]


def of_labels(scored: Scored, predictions: Predictions) -> list[Block]:
    labels = np.array(scored.facts.target.columns)

    def plot() -> Plot:
        case, said = scored.cases, predictions.predicted.astype(bool)
        kinds = {"true_positives": case & said, "false_negatives": case & ~said}
        kinds |= {"false_positives": ~case & said, "true_negatives": ~case & ~said}
        counts = np.column_stack([rows.sum(axis=0) for rows in kinds.values()])
        table = {"label": labels} | dict(zip(kinds, counts.T, strict=True))
        kept = _most(counts[:, 1] + counts[:, 2], MOST_SHOWN)
        totals = counts[kept].reshape(-1, 2, 2).sum(axis=2).repeat(2, axis=1)
        axes = Axis(names=["TP", "FN", "FP", "TN"]), Axis(names=labels[kept].tolist())
        cells = _cells(counts[kept], totals, blank=False)
        return Plot(*axes, [cells], table, aspect=max(0.9, 0.08 * len(kept)))

    caption = (
        "True positives, false negatives, false positives and true negatives, shaded by their "
        "share of the rows that have, or that lack, the label."
    )
    if len(labels) > MOST_SHOWN:
        caption += f" These {MOST_SHOWN} labels have the most errors; the CSV has all."
    return [Chart("confusion", "Decisions by label", caption, plot)]


def _most(errors: Array, how_many: int) -> Array:
    return np.sort(np.argsort(-errors, kind="stable")[:how_many])


def _merged(counts: Array, kept: Array) -> Array:
    return np.vstack([counts[kept], counts.sum(axis=0) - counts[kept].sum(axis=0)])


def _cells(counts: Array, totals: Array, blank: bool) -> Cells:
    text = np.where(blank & (counts == 0), "", counts.astype(str))
    return Cells(counts / np.maximum(totals, 1), text, CLASS_COLOURS[0])
