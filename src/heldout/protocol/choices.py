"""What the sweeps found, and what was chosen from it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One setting of a grid with its mean score over the splits; None if it could not be scored."""

    params: dict[str, Any]
    score: float | None
    split_scores: tuple[float | None, ...]


@dataclass(frozen=True)
class Sweep:
    """One algorithm's candidates. `failures` and `warnings` count fits by message."""

    algorithm: str
    estimator: str
    candidates: tuple[Candidate, ...]
    best: int | None
    failures: dict[str, int]
    warnings: dict[str, int]


@dataclass(frozen=True)
class Selection:
    metric: str
    sweeps: dict[str, Sweep]
    chosen: str
