"""What the sweeps found, and what was chosen from it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One setting of a grid with its mean score over the splits; None if it could not be scored.

    `reason` then says why. A `share` below 1 marks a setting that successive halving dropped, and
    its score is from that share of the rows.
    """

    params: dict[str, Any]
    score: float | None
    split_scores: tuple[float | None, ...]
    reason: str | None = None
    share: float = 1.0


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


@dataclass(frozen=True)
class Selection:
    metric: str
    sweeps: dict[str, Sweep]
    chosen: str
