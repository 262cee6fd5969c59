"""What `compare` gives back."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from heldout.analyses.findings import Findings
from heldout.data.conform import conform
from heldout.protocol.model import Model
from heldout.protocol.outcome import Outcome
from heldout.protocol.summary import summarise
from heldout.protocol.tables import new_predictions, predictions_table, sweep_table


@dataclass(frozen=True, repr=False)
class Result:
    """A finished study. `findings` holds each requested analysis by name."""

    outcome: Outcome
    models: dict[str, Model]
    findings: dict[str, Findings]
    frame: pd.DataFrame | None = None

    @property
    def summary(self) -> dict[str, Any]:
        """What a study on disk writes to `summary.json`."""
        return summarise(self.outcome)

    @property
    def sweep(self) -> pd.DataFrame:
        return sweep_table(self.outcome.selection)

    @property
    def predictions(self) -> pd.DataFrame:
        target = self.outcome.development.table.schema.target
        return predictions_table(self.outcome.evaluations, target)

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The chosen model's predictions for new rows."""
        development = self.outcome.development
        new = conform(frame, development.table.schema, self.outcome.config, labelled=False)
        with threadpool_limits(1):
            return new_predictions(self.models[self.outcome.selection.chosen], development, new)

    def __repr__(self) -> str:
        selection, headline = self.outcome.selection, self.outcome.estimates.headline
        return f"Result(chosen={selection.chosen!r}, {selection.metric}={headline})"
