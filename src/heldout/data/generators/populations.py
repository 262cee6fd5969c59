"""The built-in generators. Each is its parameters, and a way to sample."""

from abc import abstractmethod
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from heldout.data.generators.sample import Generator, Sample, drifting
from heldout.stats.arrays import Array


class Tabular(Generator):
    features: int = Field(10, ge=1, description="Columns, `x1`, `x2`, ...")
    informative: int | None = Field(None, ge=1, description="How many carry the signal; else all.")

    @property
    def width(self) -> int:
        return self.features

    @property
    def n_informative(self) -> int:
        return self.informative or self.features

    @property
    def direction(self) -> Array:
        """The unit vector that weighs every informative feature alike."""
        return np.asarray(
            (np.arange(self.features) < self.n_informative) / np.sqrt(self.n_informative)
        )

    @model_validator(mode="after")
    def _enough_features(self) -> Self:
        if self.n_informative > self.features:
            raise ValueError(f"there are only {self.features} features.\nLower `informative`.")
        return self


class Gaussian(Tabular):
    """Classes of unit variance whose means all lie `separation` apart.

    For two classes, the best AUROC is Φ(separation / √2).
    """

    separation: float = Field(1, ge=0, description="Distance between class means, in SDs.")
    classes: int | None = Field(None, ge=2, le=1000, description="Else 2, or one per prior.")
    priors: list[Annotated[float, Field(gt=0)]] | None = Field(
        None, min_length=2, description="The classes' shares; else equal."
    )

    @property
    def shares(self) -> Array:
        weights = np.array(self.priors or [1.0] * (self.classes or 2))
        return np.asarray(weights / weights.sum())

    @property
    def means(self) -> Array:
        """The corners of a regular simplex (Helmert's contrasts), spread over the features."""
        count = len(self.shares)
        corner, axis = np.arange(count)[:, None], np.arange(1, count)
        corners = (axis * (corner == axis) - (corner < axis)) / np.sqrt(2 * axis * (axis + 1))
        column = np.arange(self.features)
        spread = (column % (count - 1) == axis[:, None] - 1) & (column < self.n_informative)
        axes = spread / np.sqrt(spread.sum(axis=1, keepdims=True))
        return np.asarray(self.effect * self.separation * corners @ axes)

    @model_validator(mode="after")
    def _room_for_the_classes(self) -> Self:
        count = len(self.shares)
        if self.classes not in (None, count):
            raise ValueError(f"{count} priors for {self.classes} classes.\nGive one per class.")
        if self.n_informative < count - 1:
            raise ValueError(
                f"{count} classes cannot lie equally far apart in {self.n_informative} features.\n"
                f"Give at least {count - 1} informative features."
            )
        return self

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        y = rng.choice(len(self.shares), rows, p=self.shares)
        x = rng.standard_normal((rows, self.features)) + self.means[y]
        count = len(self.shares)
        return Sample("binary" if count == 2 else "multiclass", x, y, classes=count)


class Linear(Tabular):
    """A linear signal of variance 1 plus noise: the best RMSE is `noise`."""

    noise: float = Field(1, gt=0, description="The SD of the error.")

    def signal(self, x: Array) -> Array:
        return np.asarray(x @ self.direction)

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        x = rng.standard_normal((rows, self.features))
        y = self.effect * self.signal(x) + self.noise * rng.standard_normal(rows)
        return Sample("regression", x, y)


class Nonlinear(Linear):
    """A bowl of variance 1, in which no straight line finds anything."""

    informative: int | None = Field(2, ge=1, description="How many features carry the signal.")

    def signal(self, x: Array) -> Array:
        return np.asarray((x**2 - 1) @ self.direction / np.sqrt(2))


class Noise(Generator):
    """Features and a target that have nothing to do with each other."""

    features: int = Field(10, ge=1, description="Columns, `x1`, `x2`, ...")
    task: Literal["binary", "multiclass", "regression"] = Field(
        "binary", description="`multiclass` has three classes."
    )

    @property
    def width(self) -> int:
        return self.features

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        classes = {"binary": 2, "multiclass": 3}.get(self.task, 0)
        y = rng.integers(classes, size=rows) if classes else rng.standard_normal(rows)
        return Sample(self.task, rng.standard_normal((rows, self.features)), y, classes=classes)


class Dependent(Tabular):
    """Rows that resemble each other, in the features and in the target alike.

    Taken singly, they are those of `gaussian` or, for regression, of `linear` with a signal of
    SD `separation`.
    """

    task: Literal["binary", "regression"] = Field("binary", description="The kind of target.")
    separation: float = Field(1, ge=0, description="The size of the signal, in SDs.")

    @abstractmethod
    def normal(self, rows: int, columns: int, rng: np.random.Generator) -> Array:
        """Standard normal values that are correlated down each column."""

    def pair(self, rows: int, rng: np.random.Generator, hidden: Array) -> tuple[Array, Array]:
        x, size = self.normal(rows, self.features, rng), self.effect * self.separation
        if self.task == "regression":
            return x, size * x @ self.direction + hidden
        y = (hidden > 0).astype(int)
        return x + np.outer(y - 0.5, size * self.direction), y


class Subjects(Dependent):
    """Several visits of each subject. A class belongs to the subject."""

    visits: int = Field(5, ge=1, description="Rows of each subject.")
    correlation: float = Field(0.7, ge=0, lt=1, description="Between two visits of one subject.")

    def normal(self, rows: int, columns: int, rng: np.random.Generator) -> Array:
        subject = np.arange(rows) // self.visits
        own = rng.standard_normal((subject[-1] + 1, columns))[subject]
        visit = rng.standard_normal((rows, columns))
        return np.asarray(np.sqrt(self.correlation) * own + np.sqrt(1 - self.correlation) * visit)

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        subject, hidden = np.arange(rows) // self.visits, self.normal(rows, 1, rng)[:, 0]
        if self.task == "binary":
            hidden = hidden[subject * self.visits]
        return Sample(self.task, *self.pair(rows, rng, hidden), group=subject + 1)


class Drift(Dependent):
    """A series in which the features and the target wander."""

    correlation: float = Field(0.9, ge=0, lt=1, description="Between one row and the next.")

    def normal(self, rows: int, columns: int, rng: np.random.Generator) -> Array:
        return drifting(rng.standard_normal((rows, columns)), self.correlation)

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        hidden = self.normal(rows, 1, rng)[:, 0]
        return Sample(self.task, *self.pair(rows, rng, hidden), time=np.arange(rows) + 1)


class Images(Generator):
    """Square images of noise, line by line. In class 1, a patch at the centre is brighter."""

    side: int = Field(16, ge=1, description="Pixels along each side.")
    patch: int = Field(3, ge=1, description="Pixels along each side of the patch.")
    brightness: float = Field(0.5, ge=0, description="What the patch gains, in SDs of a pixel.")

    @property
    def width(self) -> int:
        return self.side**2

    @model_validator(mode="after")
    def _patch_fits(self) -> Self:
        if self.patch > self.side:
            raise ValueError("the patch is larger than the image.\nLower `patch`, or raise `side`.")
        return self

    def sample(self, rows: int, rng: np.random.Generator) -> Sample:
        offset = np.arange(self.side) - (self.side - self.patch) // 2
        inside = (offset >= 0) & (offset < self.patch)
        y = rng.integers(2, size=rows)
        signal = np.outer(y, self.effect * self.brightness * np.outer(inside, inside))
        return Sample("binary", rng.standard_normal((rows, self.width)) + signal, y)


GENERATORS: dict[str, type[Generator]] = {
    "gaussian": Gaussian,
    "linear": Linear,
    "nonlinear": Nonlinear,
    "noise": Noise,
    "subjects": Subjects,
    "drift": Drift,
    "images": Images,
}
