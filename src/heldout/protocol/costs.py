"""Rough time and memory of fits, from the table's shape alone.

The learners' figures are fitted to one core of an ordinary server and are good to a factor of
about three. They size jobs and pick defaults; being no measurements, they are the same on every
machine.
"""

from collections.abc import Sequence
from math import log10

from heldout.learners import learner_for
from heldout.learners.algorithm import Algorithm, Setting
from heldout.learners.learner import DataShape, typical_seconds
from heldout.protocol.fitting.estimators import (
    arguments,
    build_estimator,
    parameters,
    takes_several_targets,
)
from heldout.protocol.fitting.preprocessing import width
from heldout.protocol.partition import Development
from heldout.stats.predictions import BASELINE


def shape_of(development: Development) -> DataShape:
    splits = sorted(development.splits, key=lambda split: -len(split.fit))
    table, target = development.table, development.table.schema.target
    spread = table.y.std(axis=0).mean() if target.is_regression else 1
    rows, scored, fewest = len(splits[0].fit), len(splits[0].score), len(splits[-1].fit)
    magnitude = 10.0 ** round(log10(spread or 1))
    return DataShape(rows, scored, width(table.schema), target, fewest, magnitude)


def seconds(algorithm: Algorithm, family: Sequence[Setting], shape: DataShape) -> float:
    """For one family of settings on one split."""
    if algorithm.column or algorithm.is_ensemble or algorithm.name == BASELINE:
        return 0.0
    learner, target, policy = learner_for(algorithm), shape.target, algorithm.policy
    estimate = learner.seconds if learner else typical_seconds
    fits = [estimate(_parameters(algorithm, setting, shape), shape) for setting in family]
    total = max(fits) if learner and learner.shortcut and learner.shortcut.fits_once else sum(fits)
    if target.is_multioutput:
        several = takes_several_targets(build_estimator(algorithm, family[0], target))
        total *= 1 if several else len(target.columns)
    if policy.calibration != "none" or policy.tunes_threshold:
        total *= policy.folds
    return total + len(family) * (1e-3 + shape.validation_rows * shape.outputs * 1e-7)


def megabytes(algorithm: Algorithm, shape: DataShape) -> int:
    """Beyond the interpreter: copies of the table, and what the learner adds."""
    cells = 8.0 * (shape.rows + shape.validation_rows) * shape.columns
    if learner := learner_for(algorithm):
        settings = (_parameters(algorithm, setting, shape) for setting in algorithm.settings)
        cells += max(learner.cells(params, shape) for params in settings)
    return round(cells * 8e-6) + 1


def _parameters(algorithm: Algorithm, setting: Setting, shape: DataShape) -> Setting:
    source, given = arguments(algorithm, setting, shape.target)
    return parameters(source) | given
