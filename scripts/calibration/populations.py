"""Populations that strain an interval, beyond the generators that heldout ships."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heldout.data.generators.populations import Gaussian, Linear, Subjects
from heldout.data.generators.sample import Sample, drifting


class HeavyTailed(Linear):
    """Errors from Student's t with 5 degrees of freedom, or from a log-normal with σ = 0.8."""  # noqa: RUF002

    skewed: bool = False

    def sample(self, rows, rng):
        x = rng.standard_normal((rows, self.features))
        errors = rng.lognormal(0, 0.8, rows) if self.skewed else rng.standard_t(5, rows)
        return Sample("regression", x, self.signal(x) + 0.77 * errors)


class EqualScores(Gaussian):
    """Each column is a score with an AUROC of Φ(separation / √2); they correlate by ½."""

    def sample(self, rows, rng):
        y = rng.integers(2, size=rows)
        noise = rng.standard_normal((rows, self.features)) + rng.standard_normal((rows, 1))
        return Sample("binary", noise / np.sqrt(2) + self.separation * y[:, None], y)


class Mislabelled(Gaussian):
    """One row in 200 has the wrong class."""

    def sample(self, rows, rng):
        sample = super().sample(rows, rng)
        return replace(sample, y=sample.y ^ (rng.random(rows) < 0.005))


class Enrolled(Subjects):
    """A subject joins each day and comes daily. Each resembles the one before by ½."""

    def normal(self, rows, columns, rng):
        subject = np.arange(rows) // self.visits
        own = drifting(rng.standard_normal((subject[-1] + 1, columns)), 0.5)[subject]
        visit = rng.standard_normal((rows, columns))
        return np.sqrt(self.correlation) * own + np.sqrt(1 - self.correlation) * visit

    def sample(self, rows, rng):
        sample = super().sample(rows, rng)
        return replace(sample, time=sample.group + np.arange(rows) % self.visits)


class RareSubjects(Subjects):
    """Subjects of four classes with 45%, 40%, 12% and 3%, which the features say nothing of."""

    def sample(self, rows, rng):
        sample = super().sample(rows, rng)
        classes = rng.choice(4, sample.group[-1], p=[0.45, 0.4, 0.12, 0.03])
        return replace(sample, task="multiclass", y=classes[sample.group - 1], classes=4)


class ThreeColumns(Sample):
    names_of_y = ("y1", "y2", "y3")

    @property
    def roles(self):
        return super().roles | {"target": list(self.names_of_y)}

    def frame(self):
        x = pd.DataFrame(self.x, columns=self.names)
        return x.join(pd.DataFrame(self.y, columns=self.names_of_y))


class ThreeTargets(Linear):
    """They share their signal and half of their error. As labels, 50%, 31% and 14% are 1."""

    labels: bool = False

    def sample(self, rows, rng):
        x = rng.standard_normal((rows, self.features))
        errors = rng.standard_normal((rows, 3)) + rng.standard_normal((rows, 1))
        y = self.signal(x)[:, None] + errors / np.sqrt(2)
        if self.labels:
            return ThreeColumns("multilabel", x, (y > [0, 0.7, 1.5]).astype(int))
        return ThreeColumns("regression", x, y)
