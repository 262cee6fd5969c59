"""An existing score column as a competitor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heldout.data.table import Table
from heldout.errors import HeldoutError, suggest
from heldout.learners.algorithm import Algorithm
from heldout.learners.outputs import OutputFormat
from heldout.stats.predictions import Predictions

OPTIONS = {"direction": ("auto", "higher", "lower"), "probability": (False, True)}


@dataclass(frozen=True)
class ScoreColumn:
    """A row is a case where `sign` times its score exceeds `cut`; regression has no cut."""

    name: str
    median: float
    sign: float = 1.0
    cut: float | None = None
    probabilistic: bool = False

    @property
    def outputs(self) -> OutputFormat:
        return OutputFormat(0, 1, False) if self.cut is None else OutputFormat(2, 1, True)

    @property
    def method(self) -> str:
        return "predict_proba" if self.probabilistic else "decision_function"

    def predict(self, frame: pd.DataFrame) -> Predictions:
        values = frame[self.name].to_numpy()
        scores = self.sign * np.where(np.isfinite(values), values, self.median)
        if self.cut is None:
            return Predictions(scores)
        return Predictions((scores > self.cut).astype(int), scores, self.probabilistic)


def score_frame(name: str, table: Table) -> pd.DataFrame:
    return pd.DataFrame({name: table.extra[name]})


def fit_column(algorithm: Algorithm, table: Table) -> ScoreColumn:
    """Learn the median for missing scores, the direction, and the cut with Youden's best index."""
    name = str(algorithm.column)
    values = table.extra[name]
    median = float(np.median(values[np.isfinite(values)]))
    if table.schema.target.is_regression:
        return ScoreColumn(name, median)
    if algorithm.params.get("probability"):
        return ScoreColumn(name, median, cut=0.5, probabilistic=True)
    levels, level = np.unique(np.where(np.isfinite(values), values, median), return_inverse=True)
    counts = (np.bincount(level, table.y == code) for code in (0, 1))
    controls, cases = (count / max(count.sum(), 1) for count in counts)
    auroc = cases @ (controls.cumsum() - controls / 2)
    sign = {"auto": 1.0 if auroc >= 0.5 else -1.0, "higher": 1.0, "lower": -1.0}[
        algorithm.params.get("direction", "auto")
    ]
    best = int(np.argmax(sign * (controls - cases).cumsum()))
    return ScoreColumn(name, median, sign, sign * float(levels[best : best + 2].mean()))


def check_column(algorithm: Algorithm, table: Table) -> None:
    name, target = str(algorithm.column), table.schema.target
    if target.is_multioutput or not (target.is_binary or target.is_regression):
        raise HeldoutError(
            "One score column can compete only for two classes or one numeric target.",
            "Remove this competitor; the column can still be a feature.",
        )
    values = table.extra.get(name)
    if values is None or values.dtype.kind != "f" or not np.isfinite(values).any():
        raise HeldoutError(f"Column {name!r} holds no numbers.", "Name a numeric score column.")
    for key, value in algorithm.params.items():
        if key not in OPTIONS:
            raise HeldoutError(f"A score column has no parameter {key!r}.", suggest(key, OPTIONS))
        if value not in OPTIONS[key]:
            choices = [str(choice).lower() for choice in OPTIONS[key]]
            raise HeldoutError(f"`{key}` cannot be {value!r}.", suggest(str(value), choices))
    if algorithm.params.get("probability") and ((values < 0) | (values > 1)).any():
        raise HeldoutError(f"Column {name!r} has values outside 0 to 1.", "Remove `probability`.")
