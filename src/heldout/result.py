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
from heldout.data.table import Table
from heldout.learners.algorithm import Algorithm
from heldout.protocol.conformal import Conformal, fit_conformal
from heldout.protocol.export import as_estimator
from heldout.protocol.export.estimator import StudyModel
from heldout.protocol.fitting.preprocessing import typed_labels
from heldout.protocol.model import FittedModel, final_model
from heldout.protocol.outcome import Outcome
from heldout.protocol.partition import Development, every_row
from heldout.protocol.summary import summarise
from heldout.protocol.tables import new_predictions, predictions_table, sweep_table
from heldout.protocol.tuning import predict_held_out
from heldout.stats.predictions import Predictions, Target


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
        The chosen model, fitted again on every row when first used. It takes a raw DataFrame.
    evaluated_model : scikit-learn estimator
        The chosen model as it was scored on the test rows.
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
        table: Table,
        chosen: Algorithm,
        held_out: Predictions | None,
        frame: pd.DataFrame | None = None,
    ) -> None:
        self.outcome, self.models, self.findings = outcome, models, findings
        self._table, self._chosen, self._held_out = table, chosen, held_out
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
        return as_estimator(self._final[0], self._schema, self.outcome.config, self._labels)

    @cached_property
    def evaluated_model(self) -> StudyModel:
        chosen = self.models[self._chosen.name]
        return as_estimator(chosen, self._schema, self.outcome.config, self._labels)

    @cached_property
    def _final(self) -> tuple[FittedModel, Development]:
        outcome = self.outcome
        if not outcome.config.refits_finally:
            return self.models[self._chosen.name], outcome.development
        rows = every_row(self._table, outcome.development)
        with threadpool_limits(1):
            return final_model(self._chosen, outcome.selection, rows), rows

    def coverage(self, level: float) -> dict[str, float]:
        """How many test rows lay within the intervals or sets of `predict`.

        Parameters
        ----------
        level : float
            The share that they are meant to hold.

        Returns
        -------
        dict
            `level`, the number of `rows`, their `coverage`, and its 95% interval `low` to `high`.
        """
        return self._conformal(level).coverage(self.outcome.evaluations)

    def _conformal(self, level: float) -> Conformal:
        outcome, model = self.outcome, self.models[self._chosen.name]
        found = outcome.selection.sweeps[self._chosen.name]
        self._held_out = self._held_out or predict_held_out(
            self._chosen, found.candidates[found.best or 0].params, outcome.development
        )
        return fit_conformal(level, outcome.development, model.rule.apply(self._held_out))

    def predict(self, frame: pd.DataFrame, level: float | None = None) -> pd.DataFrame:
        """The chosen model's predictions for new rows.

        Parameters
        ----------
        frame : DataFrame
            Rows with the study's features, and any other columns.
        level : float, optional
            Adds a conformal interval (`low`, `high`) or `set` of classes that is to hold the truth
            for this share of rows.

        Returns
        -------
        DataFrame
            Under the index of `frame`: `prediction` in the target's own type, a probability or
            score for each class, and whether the row is `unfamiliar`, with `unfamiliar_columns`.
        """
        new = conform(frame, self._schema, self.outcome.config, labelled=False)
        with threadpool_limits(1):
            conformal = None if level is None else self._conformal(level)
            table = new_predictions(*self._final, new, self._labels.array, conformal)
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
