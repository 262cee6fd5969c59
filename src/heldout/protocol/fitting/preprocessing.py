"""From the user's columns to what an estimator is fitted on, as a scikit-learn Pipeline."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from heldout.config.algorithms import Preprocess
from heldout.config.registries import COLUMN_KINDS
from heldout.data.columns.category import MAX_INDICATORS
from heldout.data.frames import UNSEEN
from heldout.data.raw import distinct_names
from heldout.data.table import Feature, Schema
from heldout.learners.outputs import sklearn_name
from heldout.protocol.fitting.estimators import components, parameters, tags
from heldout.protocol.fitting.robust import Calendar, RobustNumbers
from heldout.stats.arrays import Array

Steps = list[tuple[str, Any]]

READS_COLUMNS = ("ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
# By preprocessing and kind of column, what replaces the kind's own transformer.
SPECIAL: dict[tuple[str, str], Callable[[bool], Any]] = {
    ("robust", "number"): lambda _: RobustNumbers(),
    ("robust", "date"): lambda _: make_pipeline(Calendar(), RobustNumbers()),
    ("native", "date"): lambda _: Calendar(),
    ("native", "category"): lambda _: OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan
    ),
}


def choose_preprocess(estimator: Any, asked: Preprocess | None) -> Preprocess:
    """A pipeline does its own preprocessing, and gets only what it lacks of ours."""
    parts = list(components(estimator))
    pipelines = [part for part in parts if isinstance(part, Pipeline)]
    native = any(
        parameters(p).get(k) for p in parts for k in ("cat_features", "enable_categorical")
    )
    if asked in (None, "none") and (native or any(sklearn_name(p) in READS_COLUMNS for p in parts)):
        return "raw"
    if asked or not pipelines:
        return asked or "standard"
    first, last = pipelines[0].steps[0][1], pipelines[0].steps[-1][1]
    package = type(first).__module__.partition(".")[0]
    if first is not last and package not in ("sklearn", "imblearn", "builtins"):
        return "raw"
    if isinstance(first, FunctionTransformer):
        return "raw"
    imputes = any(sklearn_name(part).endswith("Imputer") for part in parts)
    passes_holes = all(tags(p) and tags(p).input_tags.allow_nan for p in components([first, last]))
    return "none" if imputes or passes_holes else "impute"


def column_steps(features: Sequence[Feature], preprocess: Preprocess, native: bool) -> Steps:
    """With `native`, raw categories have pandas' category dtype, which boosters look for."""
    if preprocess == "raw":
        return [("types", _raw_types(features, native))]
    # Kinds that share a transformer keep the table's order; numeric kinds come first.
    kinds = {name: COLUMN_KINDS[name] for name in dict.fromkeys(f.kind for f in features)}
    groups: dict[Any, tuple[str, list[int]]] = {}
    for index, feature in sorted(
        enumerate(features), key=lambda f: not kinds[f[1].kind].is_numeric
    ):
        name = re.sub(r"[\W_]+", "_", feature.kind)
        make = SPECIAL.get((preprocess, feature.kind), kinds[feature.kind].transformer)
        groups.setdefault(make, (name, []))[1].append(index)
    scaled = preprocess in ("standard", "robust")
    entries = [(name, make(scaled), at) for make, (name, at) in groups.items()]
    steps: Steps = [("columns", ColumnTransformer(entries))]
    if preprocess == "native" and "category" in kinds:
        dtypes = {
            f.name: pd.CategoricalDtype([*range(len(f.categories) + 1)])
            for f in features
            if f.kind == "category"
        }
        options = {"dtype": dtypes}
        steps.append(("categories", FunctionTransformer(pd.DataFrame.astype, kw_args=options)))
    return steps + [("impute", SimpleImputer(strategy="median"))] * (preprocess == "impute")


def width(schema: Schema) -> int:
    """About how many columns the preprocessing gives."""
    return sum(min(len(f.categories), MAX_INDICATORS) or 1 for f in schema.features)


def naming_step(name: str, transformer: Any, output: Any) -> Steps:
    """A step that gives an array of output its names back, if the transformer knows them."""
    if isinstance(output, np.ndarray):
        with suppress(AttributeError, ValueError):
            names = list(transformer.get_feature_names_out())
            if name == "columns":
                names = [heading.partition("__")[2] for heading in names]
            options = {"columns": distinct_names(names), "copy": False}
            return [(f"{name} names", FunctionTransformer(pd.DataFrame, kw_args=options))]
    return []


def renaming_step(x: Any, forbidden: str) -> Steps:
    """A step that puts `_` for the characters that a library refuses in a column's name."""
    names = [str(name) for name in getattr(x, "columns", ())]
    safe = [name.translate(dict.fromkeys(map(ord, forbidden), "_")) for name in names]
    if safe == names:
        return []
    options = {"labels": [name.replace(" ", "_") for name in distinct_names(safe)], "axis": 1}
    return [("safe names", FunctionTransformer(pd.DataFrame.set_axis, kw_args=options))]


def as_array(x: Any) -> Array:
    return np.asarray(x.toarray()) if issparse(x) else np.array(x, order="C")


def typed_labels(labels: Sequence[str]) -> Array:
    """Labels as pandas would read them: booleans, numbers, or else text."""
    text = np.array(labels, dtype=object)
    typed = text
    if {label.casefold() for label in labels} <= {"true", "false"}:
        typed = np.array([label.casefold() == "true" for label in labels])
    else:
        with suppress(ValueError):
            typed = pd.to_numeric(text)
    return typed if len(set(typed)) == len(labels) else text


def _raw_types(features: Sequence[Feature], native: bool) -> Any:
    categorical = [f for f in features if COLUMN_KINDS[f.kind].is_categorical]
    options = {
        "labels": {f.name: f.categories for f in categorical},
        "nominal": {
            f.name
            for f in categorical
            if f.nominal or (native and typed_labels(f.categories).dtype != bool)
        },
        "dates": [f.name for f in features if f.kind == "date"],
    }
    return FunctionTransformer(_restore_types, kw_args=options)


def _restore_types(
    frame: pd.DataFrame, labels: dict[str, Sequence[str]], nominal: set[str], dates: list[str]
) -> pd.DataFrame:
    """The dtypes that the user's own code would meet in the table."""
    frame = frame.copy(deep=False)
    for name, texts in labels.items():
        typed = typed_labels(texts)
        unseen = UNSEEN if typed.dtype.kind in "Ob" else typed.max(initial=0) + 1
        values = dict(zip(texts, typed.tolist(), strict=True))
        if name in nominal:
            frame[name] = pd.Categorical(frame[name].map(values), typed)
        else:
            frame[name] = frame[name].map(values | {UNSEEN: unseen}).infer_objects()
    for name in dates:
        frame[name] = pd.to_datetime((frame[name] * 86_400_000).round(), unit="ms")
    return frame
