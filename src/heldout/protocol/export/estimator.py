"""The scikit-learn estimators that a study hands back."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from heldout.learners.outputs import scores_by_class
from heldout.stats.arrays import Array


class StudyModel(BaseEstimator):  # type: ignore[misc]
    """A study's fitted model, from the raw table to its decisions.

    It takes a DataFrame, whose columns it finds by name, or an array with the columns
    `feature_names_in_`.

    Attributes
    ----------
    estimators_
        The fitted estimator, or one for each target or member of an ensemble.
        Classes are numbered for it.
    """

    def __init__(self, features: list[str], reader: Any, pipeline: Any, rule: Any) -> None:
        self.features, self.reader, self.pipeline, self.rule = features, reader, pipeline, rule
        self.feature_names_in_ = np.array(features, dtype=object)
        self.n_features_in_ = len(features)

    @property
    def estimators_(self) -> list[Any]:
        return list(self.pipeline.estimators)

    def fit(self, x: Any, y: Any = None) -> NoReturn:
        raise TypeError(
            "This model was fitted by its study. To fit it on other rows, run the study on them; "
            "to put it inside another estimator, wrap it in sklearn.frozen.FrozenEstimator."
        )

    def preprocess(self, x: Any) -> Any:
        """The rows as `estimators_` take them; for an ensemble, a list with the rows for each."""
        return self.pipeline.transform(self._read(x))

    def __call__(self, x: Any) -> Any:
        """The most informative output, as `shap.Explainer` expects of a model."""
        methods = ("predict_proba", "decision_function", "predict")
        return next(getattr(self, name) for name in methods if hasattr(self, name))(x)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self) -> str:
        parts = getattr(self, "estimators_", [self.pipeline])
        return f"{type(self).__name__}({', '.join(map(repr, parts))})"

    def _read(self, x: Any) -> Any:
        if not isinstance(x, pd.DataFrame):
            x = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
            if x.ndim != 2 or x.shape[1] != len(self.features):
                raise ValueError(
                    f"An array needs the {len(self.features)} columns of `feature_names_in_`, but "
                    f"has the shape {x.shape}. A DataFrame may have other columns too."
                )
            x = pd.DataFrame(x, columns=self.features)
        return self.reader(x)

    def _predictions(self, x: Any) -> Any:
        return self.rule.apply(self.pipeline.predict(self._read(x)))


class StudyRegressor(RegressorMixin, StudyModel):  # type: ignore[misc]
    def predict(self, x: Any) -> Any:
        return self._predictions(x).predicted


class StudyClassifier(ClassifierMixin, StudyModel):  # type: ignore[misc]
    """`predict` follows the decision policy, so it need not give the most probable class.

    Scores have a column for each of `classes_`; with several labels, one for each label's
    positive class.
    """

    def __init__(
        self, features: list[str], reader: Any, pipeline: Any, rule: Any, labels: Array
    ) -> None:
        super().__init__(features, reader, pipeline, rule)
        self.labels = labels

    @property
    def classes_(self) -> Array:
        columns = self.pipeline.outputs.columns
        return np.arange(columns) if columns > 1 else self.labels[self._order()]

    def predict(self, x: Any) -> Any:
        return self.labels[self._predictions(x).predicted]

    @available_if(lambda self: self._method() == "predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, x: Any) -> Array:
        return self._scores(x)

    @available_if(lambda self: self._method() == "decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, x: Any) -> Array:
        scores = self._scores(x)
        two_classes = len(self.labels) == 2 and self.pipeline.outputs.columns == 1
        return scores[:, 1] if two_classes else scores

    def _method(self) -> str:
        return "predict_proba" if self.rule.calibrators else str(self.pipeline.method)

    def _order(self) -> Array:
        """scikit-learn's scorers take the classes to be sorted."""
        mixed = len(set(map(type, self.labels))) > 1
        return np.argsort(self.labels.astype(str) if mixed else self.labels)

    def _scores(self, x: Any) -> Array:
        scores = scores_by_class(self._predictions(x))
        return scores if self.pipeline.outputs.columns > 1 else scores[:, self._order()]
