"""The test rows as the diagnostic figures need them: once each, with every model's predictions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.report.curves import resample_weights
from heldout.report.facts import Facts
from heldout.seeds import derive_rng
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions, joined
from heldout.stats.units import Units

DRAWS = 200
# Rows times classes. Resampling more would take longer than the study, for a band too thin to see.
MOST_RESAMPLED = 2_000_000


@dataclass(frozen=True)
class ScoredRows:
    """When nested, the outer folds of the first repeat, pooled."""

    facts: Facts

    @cached_property
    def truth(self) -> Array:
        return np.concatenate([each.truth for each in self.facts.first_round])

    @cached_property
    def units(self) -> Units:
        parts = [each.units for each in self.facts.first_round]
        times = [part.time for part in parts if part.time is not None]
        ids = np.concatenate([part.ids for part in parts])
        return replace(parts[0], ids=ids, time=np.concatenate(times) if times else None)

    def predictions(self, algorithm: str) -> Predictions | None:
        """None unless the algorithm predicted every row."""
        folds = self.facts.first_round
        parts = [each.predictions[algorithm] for each in folds if algorithm in each.predictions]
        return joined(parts) if len(parts) == len(folds) else None

    @cached_property
    def cases(self) -> Array:
        """(rows, classes or labels) of whether each applies; one column for a binary target."""
        if self.facts.target.is_multiclass:
            return np.asarray(self.truth[:, None] == np.arange(len(self.facts.target.classes)))
        return self.truth.reshape(len(self.truth), -1).astype(bool)

    @property
    def draws(self) -> int:
        return DRAWS if self.cases.size <= MOST_RESAMPLED else 0

    @cached_property
    def weights(self) -> Array:
        rng = derive_rng(self.facts.outcome.config.seed, "report", "bands")
        return resample_weights(self.units, rng, self.draws)

    @cached_property
    def independent_share(self) -> float:
        """Units for each row: counts times this are what is left if a unit's rows all agree."""
        return self.facts.test_units / len(self.truth)

    @property
    def about_bands(self) -> str:
        if not self.draws:
            return "With so many rows, no band is drawn."
        units = "blocks of time" if self.units.in_blocks else f"{self.units.noun}s"
        return f"Bands and bars are pointwise {self.facts.level} limits, from resampling {units}."
