"""A population fitted to a study's non-test rows, with an effect from none to the observed one.

Targets are drawn from the study's own, unit by unit. The features follow a Gaussian copula whose
means move linearly with the target, so they keep their distributions, correlations, missing
shares and dependence within a group or over time, and no row is a copy that a model could memorise.
Fitted means overstate an effect, so they are scaled until ridge regression does as well on
simulated tables of the study's size as it does, cross-validated, on the study.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special, stats
from sklearn.linear_model import RidgeCV

from heldout.analyses.association import feature_columns, target_columns
from heldout.analyses.rows import share_of
from heldout.config.loading import parse_section
from heldout.config.registries import COLUMN_KINDS
from heldout.data.generators.sample import EffectSize, Sample, drifting, simulated_table
from heldout.data.table import Table
from heldout.protocol.splits import folds
from heldout.seeds import derive_rng, derive_seed
from heldout.stats.arrays import Array

MOST_ROWS = 2000
SCALES = np.array([0, 0.25, 0.5, 0.75, 1, 1.5, 2.5])
ROWS_TO_CALIBRATE, CELLS_TO_CALIBRATE, MOST_DRAWS = 2000, 1_000_000, 6
FOLDS = 5


@dataclass(frozen=True)
class Population:
    """`ordered` holds each column's values in the copula's order, the missing ones last.

    `signal` is each row's shift in normal scores, `mixing` turns independent noise into
    correlated noise, and `dependence` is each column's correlation within a group or over one step.
    """

    pilot: Table
    ordered: Array
    signal: Array
    mixing: Array
    spread: Array
    dependence: Array
    effect: float = 1

    def sample(self, rows: int, rng: np.random.Generator) -> Table:
        pilot, width = self.pilot, len(self.pilot.schema.features)
        source, group, time = _layout(pilot, rows, rng)
        noise = self._noise(rows, rng)
        if group is not None:
            shared = self._noise(group[-1] + 1, rng)[group]
            noise = np.sqrt(self.dependence) * shared + np.sqrt(1 - self.dependence) * noise
        elif time is not None:
            noise = drifting(noise, self.dependence)
        scores = self.effect * self.signal[source] + self.spread * noise
        scores /= np.hypot(self.effect * self.signal.std(axis=0), self.spread)
        seen = (~np.isnan(self.ordered)).sum(axis=0)
        place = np.minimum(special.ndtr(scores) * seen, seen - 1).astype(int)
        x = np.take_along_axis(self.ordered, place, axis=0)
        x[rng.random(x.shape) >= seen / len(pilot)] = np.nan
        sample = Sample(pilot.schema.target.task, x[:, :width], pilot.y[source], group, time)
        extra = dict(zip(pilot.extra, x[:, width:].T, strict=True))
        return replace(simulated_table(pilot.schema, sample), extra=extra)

    def _noise(self, rows: int, rng: np.random.Generator) -> Array:
        """Correlations are shrunk, the more so the fewer rows there were to measure them."""
        width = self.mixing.shape[1]
        own = width / (width + len(self.pilot))
        mixed = rng.standard_normal((rows, len(self.mixing))) @ self.mixing
        return np.asarray(
            np.sqrt(1 - own) * mixed + np.sqrt(own) * rng.standard_normal(mixed.shape)
        )


def fit_population(known: Table, params: Mapping[str, Any], seed: int) -> Population:
    size = parse_section(EffectSize, params, "simulation", "params")
    pilot = _pilot(known, derive_seed(seed, "pilot"))
    targets = _normal_scores(target_columns(pilot))
    targets -= targets.mean(axis=0)
    keys = np.column_stack([_sort_keys(pilot, targets[:, 0]), *pilot.extra.values()])
    values = np.column_stack([pilot.x, *pilot.extra.values()])
    scores = _normal_scores(keys)
    scores -= scores.mean(axis=0)
    signal = targets @ np.linalg.lstsq(targets, scores)[0]
    spread = np.maximum((scores - signal).std(axis=0), 1e-6)
    noise = (scores - signal) / spread
    population = Population(
        pilot,
        np.take_along_axis(values, np.argsort(keys, axis=0, kind="stable"), axis=0),
        signal,
        np.linalg.qr(noise, mode="r") / np.sqrt(len(pilot)),
        spread,
        _dependence(noise, pilot).clip(0, 0.995),
    )
    return replace(population, effect=size.effect * _observed_scale(population, seed))


def _pilot(known: Table, seed: int) -> Table:
    """At most a few thousand rows, in the order of their groups or else of time."""
    known = known.take(share_of(known, MOST_ROWS / len(known), seed))
    units = known.units
    by = units.ids if units.kind == "group" or units.time is None else units.time
    numeric = {name: values for name, values in known.extra.items() if values.dtype.kind == "f"}
    return replace(known, extra=numeric).take(np.argsort(by, kind="stable"))


def _layout(
    pilot: Table, rows: int, rng: np.random.Generator
) -> tuple[Array, Array | None, Array | None]:
    """For each new row: the pilot row whose target it takes, its group and its time."""
    time = pilot.units.time
    if pilot.units.kind == "group":
        _, starts, sizes = np.unique(pilot.units.ids, return_index=True, return_counts=True)
        drawn = rng.integers(len(starts), size=rows // sizes.min() + 1)
        ends = np.cumsum(sizes[drawn])
        group = np.searchsorted(ends, np.arange(rows), side="right")
        source = (starts[drawn] + sizes[drawn] - ends)[group] + np.arange(rows)
        return source, group, None if time is None else time[source]
    if time is None:
        return rng.integers(len(pilot), size=rows), None, None
    # Stretches of the series, each a quarter of it, end to end.
    length = max(len(pilot) // 4, 1)
    starts = rng.integers(len(pilot), size=rows // length + 1)
    source = (starts[:, None] + np.arange(length)).ravel()[:rows] % len(pilot)
    return source, None, np.cumsum(np.diff(time, prepend=2 * time[0] - time[1])[source])


def _normal_scores(values: Array) -> Array:
    ranks = stats.rankdata(values, axis=0, nan_policy="omit")
    return np.asarray(np.nan_to_num(special.ndtri(ranks / ((~np.isnan(values)).sum(axis=0) + 1))))


def _sort_keys(pilot: Table, target: Array) -> Array:
    """The features, with categories put in the order of their mean target."""
    keys = pilot.x.copy()
    for column, feature in zip(keys.T, pilot.schema.features, strict=True):
        seen = ~np.isnan(column)
        if not COLUMN_KINDS[feature.kind].is_numeric:
            level = np.unique(column[seen], return_inverse=True)[1]
            means = np.bincount(level, target[seen]) / np.bincount(level)
            column[seen] = np.argsort(np.argsort(means, kind="stable"))[level]
    return keys


def _dependence(noise: Array, pilot: Table) -> Array:
    """The correlation of each column between neighbouring rows of one group, or in time."""
    ids = pilot.units.ids
    paired = ids[1:] == ids[:-1] if pilot.units.kind == "group" else np.ones(len(ids) - 1, bool)
    return np.asarray((noise[1:] * noise[:-1])[paired].sum(axis=0) / max(paired.sum(), 1))


def _observed_scale(population: Population, seed: int) -> float:
    """The scale of the signal at which simulated tables are as predictable as the pilot."""
    rows = len(population.pilot)
    affordable = min(ROWS_TO_CALIBRATE // rows, CELLS_TO_CALIBRATE // population.ordered.size)
    draws = range(min(affordable + 1, MOST_DRAWS))
    observed = np.mean([_predictability(population.pilot, seed + draw) for draw in draws])
    reached: list[float] = []
    for scale in SCALES:
        scaled = replace(population, effect=scale)
        tables = (scaled.sample(rows, derive_rng(seed, "scale", draw)) for draw in draws)
        score = np.mean([_predictability(table, seed) for table in tables])
        reached.append(max([float(score), *reached]))
        if score >= observed:
            break
    return float(np.interp(observed, reached, SCALES[: len(reached)]))


def _predictability(table: Table, seed: int) -> float:
    """The correlation of ridge regression's out-of-fold predictions with the target."""
    x = _normal_scores(feature_columns(table.x, table.schema.features)[0])
    y = _normal_scores(target_columns(table))
    count = min(FOLDS, len(np.unique(table.units.ids)))
    if table.units.kind == "group":
        table = replace(table, units=replace(table.units, time=None))
    products = np.zeros(3)
    for split in folds(table, count, seed):
        ridge = RidgeCV(alphas=x.shape[1] * np.logspace(-2, 1.5, 6)).fit(x[split.fit], y[split.fit])
        guess, truth = ridge.predict(x[split.score]).reshape(len(split.score), -1), y[split.score]
        centre = y[split.fit].mean(axis=0)
        guess, truth = guess - centre, truth - centre
        products += [(guess * truth).sum(), (guess**2).sum(), (truth**2).sum()]
    return float(products[0] / np.sqrt(products[1] * products[2])) if products.all() else 0.0
