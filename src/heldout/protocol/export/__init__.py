"""A fitted model as a scikit-learn estimator of the user's raw table.

`model.joblib` stores the estimator and its reader by value, with whatever they call. So that code
may use NumPy, SciPy, pandas and scikit-learn, but no registry, no config and no pyarrow.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heldout.config import Config
from heldout.data.columns.column import entry_for
from heldout.data.conform import conform, notation_of
from heldout.data.numbers import MISSING
from heldout.data.table import Feature, Schema
from heldout.protocol.export.estimator import StudyClassifier, StudyModel, StudyRegressor
from heldout.protocol.export.reader import KINDS, FrameReader
from heldout.protocol.fitting.column import ScoreColumn
from heldout.protocol.fitting.preprocessing import typed_labels
from heldout.protocol.model import FittedModel

TYPED_FORMATS = (".parquet", ".pq", ".arff")


def as_estimator(
    model: FittedModel, schema: Schema, config: Config, labels: "pd.Series[Any] | None" = None
) -> StudyModel:
    """`labels` are the classes as a user's DataFrame held them, if the study began with one."""
    data, features = config.data, schema.features
    replacements = data.replacements
    if isinstance(model.pipeline, ScoreColumn):
        features = (Feature(model.pipeline.name),)
    reader: Any = FrameReader(
        kinds={feature.name: feature.kind for feature in features},
        categories={f.name: f.categories for f in features if f.kind == "category"},
        strays={name: tuple(words) for name, words in schema.strays.items()},
        missing=tuple(MISSING if data.markers is None else data.markers),
        decimal=data.decimal,
        notations={f.name: notation_of(f, data) for f in features},
        replacements={f.name: own for f in features if (own := entry_for(f.name, replacements))},
        from_text=bool(data.path) and Path(str(data.path)).suffix.lower() not in TYPED_FORMATS,
    )
    if any(feature.kind not in KINDS for feature in features):
        reader = ConformingReader(model, schema, config)
    names = [feature.name for feature in features]
    if not schema.target.is_classification:
        return StudyRegressor(names, reader, model.pipeline, model.rule)
    classes = typed_labels(schema.target.classes) if labels is None else np.array(labels.tolist())
    classes = classes.astype(object) if classes.dtype.kind == "U" else classes
    return StudyClassifier(names, reader, model.pipeline, model.rule, classes)


@dataclass(frozen=True, repr=False)
class ConformingReader:
    """heldout's own reading, for column kinds that `FrameReader` does not know."""

    model: FittedModel
    schema: Schema
    config: Config

    def __call__(self, frame: pd.DataFrame) -> Any:
        return self.model.inputs(conform(frame, self.schema, self.config, labelled=False))
