"""What a learner is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from heldout.config.algorithms import Preprocess
from heldout.learners.algorithm import Setting, Step
from heldout.learners.outputs import OutputFormat
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, Target

Grid = dict[str, Any] | list[dict[str, Any]]


@dataclass(frozen=True)
class DataShape:
    """The largest split: `rows` to fit on and `validation_rows` to score.

    `fewest_rows` are fitted on in the smallest split. `magnitude` is the power of ten nearest to
    a numeric target's standard deviation.
    """

    rows: int
    validation_rows: int
    columns: int
    target: Target
    fewest_rows: int
    magnitude: float = 1.0

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def outputs(self) -> int:
        return len(self.target.classes) if self.target.is_multiclass else 1


@dataclass(frozen=True)
class TrainingData:
    """Preprocessed rows, as a DataFrame or a sparse matrix, and their target.

    `fit` fits an estimator on them, with any inner splits drawn by group and time.
    """

    x: Any
    y: Array
    outputs: OutputFormat
    fit: Callable[[Any], Any]


@dataclass(frozen=True)
class Shortcut:
    """The predictions of plain fits with less work, for estimators that differ only in `shared`.

    `predict` takes the unfitted estimators, the training data and the rows to predict. It returns
    each estimator's predictions, or an empty list to have them fitted one by one. With
    `fits_once`, they cost together about as much as the dearest one.
    """

    predict: Callable[[list[Any], TrainingData, Any], list[Predictions]]
    shared: tuple[str, ...]
    fits_once: bool = True

    def __call__(self, models: list[Any], train: TrainingData, new: Any) -> list[Predictions]:
        fixed = {
            repr([item for item in model.get_params().items() if item[0] not in self.shared])
            for model in models
        }
        return self.predict(models, train, new) if len(fixed) == 1 else []


def typical_seconds(params: Setting, shape: DataShape) -> float:
    return 0.05 + shape.cells * 2e-6


@dataclass(frozen=True, kw_only=True)
class Learner:
    """A preset. Name one of your own in the config as `preset: module.object`.

    Attributes
    ----------
    estimators
        By estimator type ("classifier", "regressor"), the import path of a class or an object.
    params, preprocess, steps, scale_target
        The rest of its pipeline: fixed parameters, the preprocessing, the steps after that, and
        whether a numeric target is standardised.
    grids
        From the data's shape, the usual grid and then ever leaner ones for large tables.
    thorough
        A fuller grid, which comes before those with `effort: thorough`.
    comfortable
        The estimated seconds for one split, above which the next leaner grid is taken.
    ruled_out
        From the parameters that the user fixed, others that then leave the grid.
    capacity
        The parameter that leads from underfitting to overfitting.
    seconds, cells
        The rough time of one fit, and the floats that it holds beyond the table, from all of the
        estimator's parameters and the data's shape.
    shortcut
        How settings share work.
    adapt
        From the class, the parameters as typed and the target, the class and parameters to build.
    related
        The import paths of other classes that the cost and the shortcut also serve.

    Examples
    --------
    >>> BAYES = Learner(
    ...     estimators={"classifier": "sklearn.naive_bayes.GaussianNB"},
    ...     grids=lambda shape: [{"var_smoothing": [1e-9, 1e-3]}],
    ... )
    """

    estimators: dict[str, str]
    params: Setting = field(default_factory=dict)
    preprocess: Preprocess | None = None
    steps: tuple[Step, ...] = ()
    scale_target: bool = False
    grids: Callable[[DataShape], list[Grid]] = lambda _: [{}]
    thorough: Callable[[DataShape], Grid] | None = None
    comfortable: float = 20
    ruled_out: Callable[[Setting], set[str]] = lambda _: set()
    capacity: str | None = None
    seconds: Callable[[Setting, DataShape], float] = typical_seconds
    cells: Callable[[Setting, DataShape], float] = lambda *_: 0
    shortcut: Shortcut | None = None
    adapt: Callable[[Any, Setting, Target], tuple[Any, Setting]] | None = None
    related: tuple[str, ...] = ()

    def estimator(self, target: Target) -> str | None:
        return self.estimators.get(target.kind.estimator_type)


def powers_of_ten(low: int, high: int) -> list[float]:
    return [10**exponent for exponent in range(low, high + 1)]
