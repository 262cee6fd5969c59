"""What the sweeps found, and what was chosen from it."""

from dataclasses import dataclass
from typing import Any

from heldout.learners.adjustment import UNADJUSTED, Adjustment
from heldout.learners.algorithm import Algorithm


@dataclass(frozen=True)
class Candidate:
    """One setting of a grid with its mean score over the splits; None if it could not be scored.

    `reason` then says why. A `share` below 1 marks a setting that halving or a race dropped, and
    its score is from that share of the rows or of the splits. It has a `brier` score if that
    is what ranked the settings.
    """

    params: dict[str, Any]
    score: float | None
    split_scores: tuple[float | None, ...]
    reason: str | None = None
    share: float = 1.0
    brier: float | None = None


@dataclass(frozen=True)
class Sweep:
    """One algorithm's candidates. `failures` and `warnings` count fits by message.

    `best` is None only if no setting could be fitted. Its score is None if the algorithm cannot
    have the metric; the setting was then chosen by the task's default metric.
    """

    algorithm: str
    estimator: str
    candidates: tuple[Candidate, ...]
    best: int | None
    failures: dict[str, int]
    warnings: dict[str, int]
    search: str = "grid"
    own_grid: bool = False
    preprocess: str = "standard"
    preset: str | None = None
    adjustment: Adjustment = UNADJUSTED
    members: tuple[Algorithm, ...] = ()

    @property
    def is_ensemble(self) -> bool:
        return bool(self.members)


@dataclass(frozen=True)
class Selection:
    metric: str
    sweeps: dict[str, Sweep]
    chosen: str
