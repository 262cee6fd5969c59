"""Optional steps between the preprocessed columns and the estimator."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.feature_selection import f_classif, f_regression
from sklearn.preprocessing import MinMaxScaler

from heldout.data.table import Feature
from heldout.learners.algorithm import Algorithm, Setting, Step
from heldout.protocol.fitting.estimators import build
from heldout.protocol.fitting.preprocessing import Steps
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target

COUNT_STEPS = {
    "prevalence": "heldout.learners.counts.PrevalenceFilter",
    "relative_abundance": "heldout.learners.counts.RelativeAbundance",
    "log": "heldout.learners.counts.LogCounts",
    "clr": "heldout.learners.counts.CentredLogRatio",
}
STEPS = {
    **{name: Step(name, estimator, {}) for name, estimator in COUNT_STEPS.items()},
    "select": Step("select", "sklearn.feature_selection.SelectKBest", {}),
    "pca": Step("pca", "sklearn.decomposition.PCA", {"n_components": 0.95}),
    "nmf": Step("nmf", "sklearn.decomposition.NMF", {"n_components": 10}),
}


def build_steps(algorithm: Algorithm, setting: Setting, target: Target) -> Steps:
    """Unfitted transformers and samplers."""
    steps: Steps = []
    for step, given in zip(algorithm.steps, algorithm.parts(setting)[0], strict=True):
        source, given = algorithm.source(step.estimator), algorithm.value(given)
        if source is NMF and algorithm.preprocess == "standard":
            # Centred columns are negative, which NMF cannot factor.
            steps.append((f"{step.name} range", MinMaxScaler(clip=True)))
        if step.estimator == STEPS["select"].estimator:
            test = f_classif if target.is_classification else f_regression
            given = {"score_func": partial(mean_f_statistic, test)} | given
        steps.append((step.name, build(source, given, algorithm.seed, target)))
    return steps


def count_steps(algorithm: Algorithm) -> int:
    """How many of the steps are for counts. They come first, before the preprocessing."""
    return sum(step.estimator in COUNT_STEPS.values() for step in algorithm.steps)


def count_columns(steps: Steps, features: Sequence[Feature]) -> Iterator[list[str]]:
    """For each step for counts, its columns: those that it names, or else the previous step's."""
    columns = numbers = [feature.name for feature in features if feature.kind == "number"]
    for _, step in steps:
        yield (columns := step.select(numbers if step.columns or step.exclude else columns))


def mean_f_statistic(test: Any, x: Array, y: Array) -> Array:
    """Each column's F statistic, averaged over the targets; NaN for a constant column."""
    varies = np.ptp(x, axis=0) > 0
    statistics = np.full(x.shape[1], np.nan)
    targets = [column for column in y.reshape(len(y), -1).T if np.ptp(column)]
    statistics[varies] = np.mean([test(x[:, varies], column)[0] for column in targets], axis=0)
    return statistics
