"""What a sweep's jobs hand on."""

from dataclasses import dataclass

from heldout.stats.predictions import Predictions


@dataclass(frozen=True)
class Trial:
    """One setting on one split, fitted on a `share` of its rows; both go by index.

    Without a score, either the fit failed or `reason` says why there is none. `skipped` means
    that no model could have had one on these rows. `stand_in` is then a score that the model can
    have, higher for better. `predictions` are from before any policy, and are not always kept.
    """

    setting: int
    split: int
    share: float
    score: float | None
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    reason: str | None = None
    skipped: bool = False
    stand_in: float | None = None
    brier: float | None = None
    predictions: Predictions | None = None
