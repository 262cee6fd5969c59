"""Models that format 1 stored, as dicts of arrays and scikit-learn objects."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.learners.outputs import OutputFormat
from heldout.protocol.fitting.column import ScoreColumn, score_frame
from heldout.protocol.fitting.decisions import DecisionRule
from heldout.protocol.fitting.pipeline import FittedPipeline
from heldout.protocol.model import FittedModel
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target


def migrate_model(stored: dict[str, Any]) -> FittedModel:
    rule = DecisionRule(**stored["decider"])
    if "column" in stored:
        column = ScoreColumn(**stored["column"])
        return FittedModel(column, partial(score_frame, column.name), rule)
    scorer = stored["scorer"]
    encoder = FunctionTransformer(_encode, kw_args={"stored": scorer["encoder"]})
    preprocessor = make_pipeline(encoder, *scorer["steps"], "passthrough")
    outputs = OutputFormat.of(Target(**scorer["target"]))
    pipeline = FittedPipeline(outputs, preprocessor, scorer["target_scale"], scorer["estimators"])
    return FittedModel(pipeline, attrgetter("x"), rule)


def _encode(x: Array, stored: dict[str, Any]) -> Array:
    """Numbers, then indicators. `indicators` maps a code plus one to its column, or to -1."""
    blocks = [numbers := x.take(stored["numbers"], axis=1)]
    if stored["median"] is not None:
        filled = np.where(np.isnan(numbers), stored["median"], numbers)
        blocks = [(filled - stored["mean"]) / stored["scale"]]
    for column, indicators in zip(stored["categories"], stored["indicators"], strict=True):
        codes = np.nan_to_num(x[:, column] + 1, nan=0).astype(int)
        chosen = indicators.take(codes, mode="clip")
        blocks.append(chosen[:, None] == np.arange(indicators.max() + 1))
    return np.hstack(blocks)
