"""The partition, the sweeps and predictions as tables, with labels as the user typed them."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from heldout.data.table import EXCLUDED, PARTS, Schema, Table
from heldout.learners.outputs import scores_by_class
from heldout.protocol.choices import Selection
from heldout.protocol.conformal import Conformal
from heldout.protocol.model import FittedModel
from heldout.protocol.novelty import columns_at_fault, unfamiliar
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
        | ({} if candidate.brier is None else {"brier": candidate.brier})
        for name, found in selection.sweeps.items()
        for index, candidate in enumerate(found.candidates)
    )


def predictions_table(
    evaluations: Sequence[Evaluation], target: Target, labels: Any = None
) -> pd.DataFrame:
    """`labels` is an array of the classes in the type that they are to have; text if left out."""
    blocks = [
        pd.DataFrame(
            {"row": evaluation.row, "algorithm": name}
            | _labelled("truth", evaluation.truth, target, labels)
            | _output_columns(predictions, target, "score", labels)
            | ({"repeat": evaluation.repeat, "split": split} if len(evaluations) > 1 else {})
        ).sort_values("row")
        for split, evaluation in enumerate(evaluations)
        for name, predictions in evaluation.predictions.items()
    ]
    return pd.concat(blocks, ignore_index=True)


def new_predictions(
    model: FittedModel,
    development: Development,
    new: Table,
    labels: Any = None,
    conformal: Conformal | None = None,
) -> pd.DataFrame:
    """The model was fitted on the rows `development.refit`."""
    predictions = model.predict(new)
    kind = "probability" if predictions.probabilistic else "score"
    train = development.table.take(development.refit)
    marked = unfamiliar(train, new)
    return pd.DataFrame(
        {"row": new.row}
        | _output_columns(predictions, train.schema.target, kind, labels)
        | (conformal.columns(predictions) if conformal else {})
        | {"unfamiliar": marked, "unfamiliar_columns": columns_at_fault(train, new, marked)}
    )


def _output_columns(
    predictions: Predictions, target: Target, kind: str, labels: Any
) -> dict[str, Array]:
    columns = _labelled("prediction", predictions.predicted, target, labels)
    if predictions.scores is None:
        return columns
    names = target.columns if target.is_multilabel else target.classes
    scores = scores_by_class(predictions)
    return columns | {f"{kind}_{name}": scores[:, k] for k, name in enumerate(names)}


def _labelled(heading: str, y: Array, target: Target, labels: Any) -> dict[str, Array]:
    labels = np.array(target.classes, dtype=object) if labels is None else labels
    headings = [f"{heading}_{name}" for name in target.columns] if y.ndim > 1 else [heading]
    columns = zip(headings, y.reshape(len(y), -1).T, strict=True)
    return {name: labels[column] if target.classes else column for name, column in columns}
