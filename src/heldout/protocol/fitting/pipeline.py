"""Preprocessing and estimators fitted on some rows: a model without its decision rule."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.data.frames import feature_frame
from heldout.data.table import Table
from heldout.learners import LEARNERS
from heldout.learners.algorithm import Algorithm, Setting
from heldout.learners.learner import TrainingData
from heldout.learners.outputs import METHODS, OutputFormat, side_by_side, sklearn_name
from heldout.protocol.fitting.estimators import build_estimator, components, takes_several_targets
from heldout.protocol.fitting.inner import fit_estimator
from heldout.protocol.fitting.libraries import library_of
from heldout.protocol.fitting.preprocessing import (
    Steps,
    as_array,
    column_steps,
    naming_step,
    renaming_step,
)
from heldout.protocol.fitting.steps import build_steps, count_columns, count_steps
from heldout.stats.arrays import Array
from heldout.stats.predictions import BASELINE, Predictions

T = TypeVar("T")
FEW_ROWS = 20
# scikit-learn checks a DataFrame's columns one by one, which on more than this outlasts a fit.
MANY_COLUMNS = 1000


@dataclass(frozen=True)
class FittedPipeline:
    """One estimator, or one for each target. `target_scale` holds a scaled target's mean and SD."""

    outputs: OutputFormat
    preprocessor: Pipeline
    target_scale: tuple[Array, Array] | None = None
    estimators: tuple[Any, ...] = ()

    @property
    def method(self) -> str:
        """What kind of output the estimators give."""
        return max(map(self.outputs.method, self.estimators), key=METHODS.index)

    def predict(self, frame: Any) -> Predictions:
        return self.read(self.transform(frame))

    def transform(self, frame: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return self.preprocessor.transform(frame)

    def read(self, x: Any, needs: str = "scores") -> Predictions:
        outputs = self.outputs.one_column() if len(self.estimators) > 1 else self.outputs
        return self.finish([outputs.read(estimator, x, needs) for estimator in self.estimators])

    def finish(self, by_estimator: list[Predictions]) -> Predictions:
        predictions = side_by_side(by_estimator)
        if self.target_scale is not None:
            mean, scale = self.target_scale
            predictions = Predictions(predictions.predicted * scale + mean)
        for values in (predictions.predicted, predictions.scores):
            if values is not None and not np.isfinite(values).all():
                raise ValueError("The model's predictions are not finite.")
        return predictions


@dataclass(frozen=True)
class PartialFit:
    """A fit under way: the steps so far, and what they made of the rows of `table`.

    `validation` holds any rows that are to be predicted, after the same steps.
    """

    algorithm: Algorithm
    table: Table
    x: Any
    y: Array
    validation: Any = None
    steps: tuple[tuple[str, Any], ...] = ()
    target_scale: tuple[Array, Array] | None = None

    @classmethod
    def of(cls, algorithm: Algorithm, train: Table, validation: Table | None = None) -> PartialFit:
        """The part of a fit that no setting changes."""
        y, scale, rows = train.y, None, validation and features_of(validation)
        if algorithm.scale_target:
            scale = y.mean(axis=0), np.where(np.ptp(y, axis=0), y.std(axis=0), 1)
            y = (y - scale[0]) / scale[1]
        start = cls(algorithm, train, features_of(train), y, rows, target_scale=scale)
        if algorithm.name == BASELINE:
            return start._fit_steps([("ignore", FunctionTransformer(_no_features))])
        return start if count_steps(algorithm) else start._with_preprocessing()

    def _with_preprocessing(self) -> PartialFit:
        algorithm, present = self.algorithm, set(self.x.columns)
        parts = components(algorithm.source(algorithm.estimator))
        alone = len(algorithm.steps) == count_steps(algorithm)
        native = alone and not any(isinstance(part, Pipeline) for part in parts)
        features = [feature for feature in self.table.schema.features if feature.name in present]
        return self._fit_steps(column_steps(features, algorithm.preprocess, native))

    def _with_counts(self, steps: Steps) -> PartialFit:
        fit, chosen = self, list(count_columns(steps, self.table.schema.features))
        for (name, step), columns in zip(steps, chosen, strict=True):
            present = set(fit.x.columns)
            step.set_params(columns=[c for c in columns if c in present], exclude=())
            fit = fit._fit_steps([(name, step)])
        return fit._with_preprocessing()

    @property
    def pipeline(self) -> FittedPipeline:
        # A last step that needs no fitting lets the others be of any class.
        preprocessor = Pipeline([*self.steps, ("end", "passthrough")])
        outputs = OutputFormat.of(self.table.schema.target)
        return FittedPipeline(outputs, preprocessor, self.target_scale)

    def copy(self) -> PartialFit:
        """An estimator may write to what it is given, which the next setting needs unchanged."""
        validation = None if self.validation is None else self.validation.copy()
        return replace(self, x=self.x.copy(), y=self.y.copy(), validation=validation)

    def with_steps(self, setting: Setting) -> PartialFit:
        steps = build_steps(self.algorithm, setting, self.table.schema.target)
        fit = self.copy() if steps else self
        if counts := count_steps(self.algorithm):
            fit = fit._with_counts(steps[:counts])
        for name, step in steps[counts:]:
            fit = fit._as_frame_or_array(partial(PartialFit._fit_steps, steps=[(name, step)]))
        sweeps_a_preset = fit.validation is not None and self.algorithm.preset in LEARNERS
        if sweeps_a_preset and self.algorithm.preprocess != "raw" and fit.x.shape[1] > MANY_COLUMNS:
            return fit if issparse(fit.x) else fit._as_array()
        return fit

    def with_estimators(self, setting: Setting) -> tuple[FittedPipeline, Any]:
        """The finished pipeline, and the validation rows as its estimators take them."""
        library = library_of(self.algorithm.source(self.algorithm.estimator))
        fit = (
            self._fit_steps(renaming_step(self.x, library.forbidden_in_names)) if library else self
        )
        return fit._as_frame_or_array(partial(PartialFit._fit_estimators, setting=setting))

    def training_data(self, setting: Setting) -> list[TrainingData]:
        """One for each target, for an estimator that knows only one."""
        target = self.table.schema.target
        outputs, columns = OutputFormat.of(target), [self.y]
        if self.y.ndim > 1 and not takes_several_targets(self.build(setting)):
            outputs, columns = outputs.one_column(), list(np.ascontiguousarray(self.y.T))
        fit = partial(fit_estimator, self.algorithm, self.table, self.x)
        return [TrainingData(self.x, y, outputs, partial(fit, y)) for y in columns]

    def build(self, setting: Setting) -> Any:
        return build_estimator(self.algorithm, setting, self.table.schema.target)

    def _fit_steps(self, steps: Steps) -> PartialFit:
        fit = self
        # Which setting met a shared step's warning would depend on the shards.
        with warnings.catch_warnings(action="ignore"):
            for name, step in steps:
                if hasattr(step, "fit_resample"):
                    # A sampler changes the rows that are fitted on, and no others.
                    x, y = step.fit_resample(fit.x, fit.y)
                    fit = replace(fit, x=x, y=y)
                    continue
                fit = fit._then(name, step, step.fit_transform(fit.x, fit.y))
                for label, naming in naming_step(name, step, fit.x):
                    fit = fit._then(label, naming, naming.transform(fit.x))
        return fit

    def _then(self, name: str, step: Any, x: Any) -> PartialFit:
        validation = None if self.validation is None else step.transform(self.validation)
        return replace(self, x=x, validation=validation, steps=(*self.steps, (name, step)))

    def _as_array(self) -> PartialFit:
        name = f"array {len(self.steps)}"
        return self._then(name, FunctionTransformer(as_array), as_array(self.x))

    def _fit_estimators(self, setting: Setting) -> tuple[FittedPipeline, Any]:
        # Many classifiers refuse a single class, which a rare label or an early period can leave.
        estimators = tuple(
            train.fit(DummyClassifier() if has_one_class(train) else self.build(setting))
            for train in self.training_data(setting)
        )
        pipeline = replace(self.pipeline, estimators=estimators)
        if not all(map(sklearn_name, components(estimators))):
            # Code written for arrays may fail only when it predicts.
            pipeline.read(self.x[:FEW_ROWS].copy())
        return pipeline, self.validation

    def _as_frame_or_array(self, work: Callable[[PartialFit], T]) -> T:
        """Nothing but trying tells whether an estimator can use a DataFrame or a sparse matrix."""
        try:
            return work(self)
        except MemoryError:
            raise
        except Exception as first:
            try:
                return work(self._as_array())
            except MemoryError:
                raise
            except Exception as second:
                if type(first) is type(second):
                    raise first from None
                raise ValueError(f"{describe(first)} With an array: {describe(second)}") from first


def features_of(table: Table) -> pd.DataFrame:
    return feature_frame(table.x, table.schema.features)


def has_one_class(train: TrainingData) -> bool:
    return bool(train.outputs.classes and train.y.ndim == 1 and not np.ptp(train.y))


def describe(error: BaseException | str) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}"


def _no_features(frame: pd.DataFrame) -> Array:
    return np.zeros((len(frame), 1))
