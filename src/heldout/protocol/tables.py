"""The partition, the sweeps and predictions as tables, with labels as the user typed them."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from heldout.data.table import EXCLUDED, PARTS, Schema, Table
from heldout.protocol.choices import Selection
from heldout.protocol.model import Model
from heldout.protocol.novelty import unfamiliar
from heldout.protocol.partition import Assignment, Development
from heldout.stats.arrays import Array
from heldout.stats.predictions import Evaluation, Predictions, Target


def partition_table(assignment: Assignment, schema: Schema) -> pd.DataFrame:
    without_target = np.array(schema.rows_without_target, dtype=int)
    row = np.concatenate([assignment.row, without_target])
    part = np.concatenate([assignment.part, np.full(len(without_target), EXCLUDED)])
    return pd.DataFrame({"row": row, "part": np.array(PARTS)[part]}).sort_values("row")


def sweep_table(selection: Selection) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "algorithm": name,
            "params": json.dumps(candidate.params, sort_keys=True, ensure_ascii=False),
            "score": candidate.score,
            "best": index == found.best,
            "share": candidate.share,
            "reason": candidate.reason,
        }
        for name, found in selection.sweeps.items()
        for index, candidate in enumerate(found.candidates)
    )


def predictions_table(evaluations: Sequence[Evaluation], target: Target) -> pd.DataFrame:
    blocks = [
        pd.DataFrame(
            {"row": evaluation.row, "algorithm": name}
            | _labelled("truth", evaluation.truth, target)
            | _said(predictions, target, "score")
            | ({"repeat": evaluation.repeat, "split": split} if len(evaluations) > 1 else {})
        ).sort_values("row")
        for split, evaluation in enumerate(evaluations)
        for name, predictions in evaluation.predictions.items()
    ]
    return pd.concat(blocks, ignore_index=True)


def new_predictions(model: Model, development: Development, new: Table) -> pd.DataFrame:
    predictions = model.predict(new)
    kind = "probability" if predictions.probabilistic else "score"
    known = development.table.take(development.refit)
    return pd.DataFrame(
        {"row": new.row}
        | _said(predictions, known.schema.target, kind)
        | {"unfamiliar": unfamiliar(known, new)}
    )


def _said(predictions: Predictions, target: Target, kind: str) -> dict[str, Array]:
    columns, scores = _labelled("prediction", predictions.predicted, target), predictions.scores
    if scores is None:
        return columns
    if target.task == "binary":
        scores = np.column_stack([1 - scores if predictions.probabilistic else -scores, scores])
    names = target.columns if target.task == "multilabel" else target.classes
    return columns | {f"{kind}_{name}": scores[:, k] for k, name in enumerate(names)}


def _labelled(heading: str, y: Array, target: Target) -> dict[str, Array]:
    values = y if target.task == "regression" else np.array(target.classes, dtype=object)[y]
    if y.ndim == 1:
        return {heading: values}
    return {f"{heading}_{name}": values[:, k] for k, name in enumerate(target.columns)}
