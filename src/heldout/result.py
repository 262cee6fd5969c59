"""What `compare` gives back."""

from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from heldout.analyses.findings import Findings
from heldout.data.conform import conform
from heldout.data.labels import find_label
from heldout.data.names import Lookup
from heldout.data.raw import distinct_names, spell
from heldout.protocol.export import as_estimator
from heldout.protocol.export.estimator import StudyModel
from heldout.protocol.fitting.preprocessing import typed_labels
from heldout.protocol.model import FittedModel
from heldout.protocol.outcome import Outcome
from heldout.protocol.summary import summarise
from heldout.protocol.tables import new_predictions, predictions_table, sweep_table
from heldout.stats.predictions import Target


class Result:
    """A finished study.

    Attributes
    ----------
    summary : dict
        What a study on disk writes to `summary.json`.
    sweep : DataFrame
        Every setting that was tried, with its score.
    predictions : DataFrame
        Every algorithm's predictions for the test rows, under the index of the study's frame.
    model : scikit-learn estimator
        The chosen model, which predicts from a raw DataFrame.
    findings : dict
        Each requested analysis, by name.

    Examples
    --------
    >>> result = heldout.compare(frame, {"data": {"target": "outcome"}})  # doctest: +SKIP
    >>> result.model.predict_proba(new_rows)  # doctest: +SKIP
    """

    def __init__(
        self,
        outcome: Outcome,
        models: dict[str, FittedModel],
        findings: dict[str, Findings],
        frame: pd.DataFrame | None = None,
    ) -> None:
        self.outcome, self.models, self.findings = outcome, models, findings
        self._schema = outcome.development.table.schema
        self._index = None if frame is None else frame.index
        self._labels = _labels(self._schema.target, frame)

    @property
    def summary(self) -> dict[str, Any]:
        return summarise(self.outcome)

    @property
    def sweep(self) -> pd.DataFrame:
        return sweep_table(self.outcome.selection)

    @property
    def predictions(self) -> pd.DataFrame:
        table = predictions_table(self.outcome.evaluations, self._schema.target, self._labels.array)
        return table if self._index is None else table.set_axis(self._index[table["row"] - 1])

    @cached_property
    def model(self) -> StudyModel:
        chosen = self.models[self.outcome.selection.chosen]
        return as_estimator(chosen, self._schema, self.outcome.config, self._labels)

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The chosen model's predictions for new rows.

        Parameters
        ----------
        frame : DataFrame
            Rows with the study's features, and any other columns.

        Returns
        -------
        DataFrame
            Under the index of `frame`: `prediction` in the target's own type, a probability or
            score for each class, and whether the row is `unfamiliar`.
        """
        chosen = self.models[self.outcome.selection.chosen]
        new = conform(frame, self._schema, self.outcome.config, labelled=False)
        with threadpool_limits(1):
            table = new_predictions(chosen, self.outcome.development, new, self._labels.array)
        return table.set_axis(frame.index)

    def __repr__(self) -> str:
        selection, headline = self.outcome.selection, self.outcome.estimates.headline
        return f"Result(chosen={selection.chosen!r}, {selection.metric}={headline})"


def _labels(target: Target, frame: pd.DataFrame | None) -> "pd.Series[Any]":
    """The classes as the frame holds them, or else as pandas would read them from a file."""
    if frame is not None and target.is_classification:
        lookup = Lookup(distinct_names(frame.columns))
        if None not in (positions := [lookup.get(name) for name in target.columns]):
            columns = [frame.iloc[:, position or 0].dropna() for position in positions]
            cells = pd.concat(columns).drop_duplicates()
            codes = find_label(target.classes, [spell(cell) for cell in cells])
            if set(codes) >= set(range(len(target.classes))):
                return pd.Series(cells.take([codes.index(k) for k in range(len(target.classes))]))
    return pd.Series(typed_labels(target.classes))
