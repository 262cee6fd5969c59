"""The populations and protocols that the suite tries."""

from dataclasses import dataclass, field
from typing import Any

from calibration.populations import (
    Enrolled,
    EqualScores,
    HeavyTailed,
    Mislabelled,
    RareSubjects,
    ThreeTargets,
)
from heldout.data.generators.populations import Drift, Gaussian, Linear, Noise, Subjects
from heldout.data.generators.sample import Generator

SIZES = (30, 100, 500, 2000)
VISITS = 5


@dataclass(frozen=True)
class Cell:
    """`asks` is `coverage` (of every metric's interval) or `findings` (how often one is made)."""

    asks: str
    name: str
    population: Generator
    test_units: int
    method: str = "holdout"
    algorithms: dict[str, Any] = field(default_factory=dict)
    metric: str | None = None

    @property
    def key(self):
        return f"{self.asks} {self.name} {self.method} {self.test_units}"

    @property
    def rows_per_unit(self):
        return getattr(self.population, "visits", 1)

    @property
    def units(self):
        """The default shares for small test sets; less to fit on for large ones, to save time."""
        tested = self.test_units
        return tested if self.method == "nested" else tested + max(min(4 * tested, 400), tested)

    def config(self, sample, seed):
        fixed = {"linear" if sample.task == "regression" else "logistic": {"grid": {}}}
        share = 0.2 if self.method == "nested" else self.test_units / self.units
        return {
            "seed": seed,
            "data": sample.roles,
            "partition": {"test": share, "holdout": (1 - share) / 4},
            "selection": {"method": self.method, "metric": self.metric},
            "algorithms": self.algorithms or fixed,
        }


def subjects(**settings):
    return Subjects(features=3, visits=VISITS, correlation=0.7, **settings)


def series(**settings):
    return Drift(features=3, correlation=0.8, **settings)


POPULATIONS = {
    "balanced": Gaussian(features=3, separation=1.25),
    "rare": Gaussian(features=3, separation=1.6, priors=[9, 1]),
    "near-perfect": Gaussian(features=3, separation=3.6),
    "grouped classes": subjects(separation=1.6),
    "autocorrelated classes": series(separation=1.6),
    "four classes": Gaussian(features=3, separation=2, classes=4),
    "normal errors": Linear(features=3),
    "near-perfect regression": Linear(features=3, noise=0.15),
    "heavy-tailed (t)": HeavyTailed(features=3),
    "heavy-tailed (log-normal)": HeavyTailed(features=3, skewed=True),
    "grouped regression": subjects(task="regression"),
    "autocorrelated regression": series(task="regression"),
}
FURTHER = {
    "near-perfect, mislabelled": Mislabelled(features=3, separation=3.6),
    "groups in time": Enrolled(features=3, separation=1.6),
    "three labels": ThreeTargets(features=3, labels=True),
    "three targets": ThreeTargets(features=3),
}
NULLS = {
    "noise": Noise(features=3),
    "noise, rare class": Gaussian(features=3, separation=0, priors=[9, 1]),
    "noise, three classes": Noise(features=3, task="multiclass"),
    "noise, regression": Noise(features=3, task="regression"),
    "noise, grouped": subjects(separation=0),
    "noise, autocorrelated": series(separation=0),
    "noise, autocorrelated regression": series(separation=0, task="regression"),
    "noise, groups in time": Enrolled(features=3, separation=0),
}
SIX = {
    "logistic": {"grid": {}},
    "ridge": {"grid": {}},
    "knn": {"grid": {}},
    "tree": {"grid": {"max_depth": [3]}},
    "bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"},
    "quadratic": {"estimator": "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis"},
}
TWO = {name: SIX[name] for name in ("bayes", "tree")}
COLUMNS = {f"x{k}": {"column": f"x{k}"} for k in range(1, 7)}
SELECTED = {"logistic": {"grid": {}, "steps": {"select": {"k": 10}}}}
NOISE, BALANCED = NULLS["noise"], POPULATIONS["balanced"]
NEAREST = {"knn": {"grid": {"n_neighbors": [1]}}}
RARE_SUBJECTS = RareSubjects(features=3, visits=VISITS, separation=0)
NESTED = ("balanced", "normal errors", "grouped regression", "autocorrelated regression")

CELLS = (
    *(Cell("coverage", *entry, size) for entry in POPULATIONS.items() for size in SIZES),
    *(Cell("coverage", *entry, size) for entry in FURTHER.items() for size in (30, 500)),
    Cell("coverage", "balanced", BALANCED, 30, "cv"),
    *(Cell("coverage", name, POPULATIONS[name], 100, "nested") for name in NESTED),
    *(Cell("findings", *entry, size) for entry in NULLS.items() for size in (30, 500)),
    Cell("findings", "noise, F1", NOISE, 30, metric="f1"),
    Cell("findings", "noise, grouped, rare classes", RARE_SUBJECTS, 100, algorithms=NEAREST),
    Cell("findings", "noise", NOISE, 30, "cv"),
    Cell("findings", "noise, two algorithms", NOISE, 100, "nested", TWO),
    Cell("findings", "noise, grouped", NULLS["noise, grouped"], 100, "nested"),
    Cell("findings", "noise, autocorrelated", NULLS["noise, autocorrelated"], 300, "nested"),
    Cell("findings", "noise, six algorithms", NOISE, 100, algorithms=SIX),
    Cell("findings", "noise, 10 of 5,000 features", Noise(features=5000), 30, algorithms=SELECTED),
    Cell("findings", "six equal models", EqualScores(features=6), 100, algorithms=COLUMNS),
    # With one feature, a fitted model's true AUROC is Φ(1.19 / √2) = 0.80.
    Cell("findings", "true AUROC 0.80", Gaussian(features=1, separation=1.19), 60),
)
