"""What is predicted, what a model said, and the test rows on which the two meet."""

from dataclasses import dataclass, field

from heldout.config.data import Task
from heldout.stats.arrays import Array
from heldout.stats.units import Units

BASELINE = "baseline"


@dataclass(frozen=True)
class Target:
    """The meaning of `y`.

    binary: (n,) of 0 and 1, with `classes` = (negative, positive). multiclass: (n,) of indices
    into `classes`. multilabel: (n, columns) of 0 and 1, with `classes` as for binary.
    regression: (n,) floats, or (n, columns) for several targets.
    """

    task: Task
    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Predictions:
    """Decisions, shaped like `y`, and the probabilities or decision scores behind them.

    `scores` is (n,) for binary, (n, classes) for multiclass and (n, columns) for multilabel;
    None for regression and for a classifier that gives only labels.
    """

    predicted: Array
    scores: Array | None = None
    probabilistic: bool = False


@dataclass(frozen=True)
class Evaluation:
    """Every algorithm's predictions on one set of test rows.

    A study has one; nested cross-validation has one per outer fold and repeat.
    `stratified_from` counts the rows whose class shares the test rows were made to match; it is
    0 when the user chose the test rows.
    """

    truth: Array
    units: Units
    row: Array
    predictions: dict[str, Predictions]
    chosen: str
    fitted_rows: int
    repeat: int = 0
    extra: dict[str, Array] = field(default_factory=dict)
    stratified_from: int = 0
