"""Preprocessing and estimators fitted on some rows: a model, but for its policy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.data.table import Table
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.classes import abilities, arguments, load
from heldout.protocol.fitting.encoding import Encoder, fit_encoder, moments
from heldout.protocol.fitting.problem import Problem, finite, one_of, read, side_by_side
from heldout.protocol.fitting.steps import fit_steps
from heldout.protocol.shortcuts import fit_quickly
from heldout.stats.arrays import Array
from heldout.stats.predictions import BASELINE, Predictions, Target


@dataclass(frozen=True)
class Scorer:
    """One estimator, or one for each target. `target_scale` holds a scaled target's mean and SD."""

    target: Target
    encoder: Encoder
    target_scale: tuple[Array, Array] | None = None
    steps: tuple[Any, ...] = ()
    estimators: tuple[Any, ...] = ()

    def predict(self, table: Table) -> Predictions:
        return self.finish(self.read(self.transform(self.encoder.transform(table.x))))

    def transform(self, encoded: Array) -> Array:
        for step in self.steps:
            encoded = step.transform(encoded)
        return np.ascontiguousarray(encoded)

    def read(self, x: Array, needs: str = "scores") -> Predictions:
        if len(self.estimators) == 1:
            return read(self.estimators[0], x, self.target, needs)
        return side_by_side([read(e, x, one_of(self.target), needs) for e in self.estimators])

    def finish(self, predictions: Predictions) -> Predictions:
        if self.target_scale is not None:
            mean, scale = self.target_scale
            predictions = Predictions(predictions.predicted * scale + mean)
        return finite(predictions)


def fit_scorer(algorithm: Algorithm, setting: Setting, table: Table) -> Scorer:
    scorer, problem = with_steps(algorithm, setting, *encoded(algorithm, table))
    return with_estimators(algorithm, setting, scorer, problem)


def encoded(algorithm: Algorithm, table: Table) -> tuple[Scorer, Problem]:
    """The part of a fit that no setting changes."""
    target, y, scale = table.schema.target, table.y, None
    if algorithm.name == BASELINE:
        encoder = Encoder(np.zeros(1, dtype=int), np.zeros(0, dtype=int), ())
    else:
        encoder = fit_encoder(table, algorithm.preprocess)
    if algorithm.scale_target:
        scale = moments(y)
        y = (y - scale[0]) / scale[1]
    problem = Problem(encoder.transform(table.x), y, target, table, algorithm.seed, algorithm.gap)
    return Scorer(target, encoder, scale), problem


def with_steps(
    algorithm: Algorithm, setting: Setting, scorer: Scorer, problem: Problem
) -> tuple[Scorer, Problem]:
    params = algorithm.parts(setting)[0]
    steps, x = fit_steps(algorithm, params, problem.x, problem.y, problem.target)
    return replace(scorer, steps=tuple(steps)), replace(problem, x=x)


def with_estimators(
    algorithm: Algorithm, setting: Setting, scorer: Scorer, problem: Problem
) -> Scorer:
    cls, given = load(algorithm.estimator), arguments(algorithm, setting, problem.target)
    # Many classifiers refuse a single class, which a rare label or an early period can leave.
    estimators = [
        load("sklearn.dummy.DummyClassifier")().fit(part.x, part.y)
        if part.has_one_class
        else fit_quickly(cls, given, part)
        for part in problems_for(cls, problem)
    ]
    return replace(scorer, estimators=tuple(estimators))


def problems_for(cls: Any, problem: Problem) -> list[Problem]:
    """An estimator that knows only one target gets a problem for each."""
    whole = problem.y.ndim == 1 or abilities(cls).several_targets
    return [problem] if whole else problem.by_target()
