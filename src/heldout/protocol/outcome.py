"""A finished study: what the summary, the tables and the report are made from."""

from dataclasses import dataclass

import numpy as np

from heldout.config import Config
from heldout.data.characteristics import Characteristics, describe
from heldout.data.checks import Check, run_checks
from heldout.data.table import HOLDOUT, PARTS, TEST, TRAIN, Table
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Assignment, Development, Partition
from heldout.protocol.selection import simplicity
from heldout.stats.estimates import Estimates, Verdicts
from heldout.stats.predictions import BASELINE, Evaluation
from heldout.stats.units import Units


@dataclass(frozen=True)
class Outcome:
    """`characteristics` goes by part; `left_out` says why a default algorithm did not run.

    `test_explored` counts the test rows that served earlier as train or holdout rows.
    """

    config: Config
    development: Development
    assignment: Assignment
    characteristics: dict[str, Characteristics]
    checks: tuple[Check, ...]
    left_out: dict[str, str]
    selection: Selection
    evaluations: tuple[Evaluation, ...]
    estimates: Estimates
    verdicts: Verdicts
    test_explored: int = 0

    @property
    def method(self) -> str:
        """`selection.method`, also where the table's size decided it."""
        return self.config.selection.method or ("holdout" if self.development.is_holdout else "cv")

    @property
    def simplest(self) -> str:
        """The simplest algorithm that the test rows do not show to be worse than any other."""
        estimates, beaten = self.estimates, {BASELINE}
        for pair, claim in zip(estimates.comparisons, self.verdicts.comparisons, strict=True):
            if claim.significant and (difference := pair.difference.value):
                beaten.add(pair.b if (difference > 0) == estimates.higher_is_better else pair.a)
        scored = [n for n, s in estimates.scores.items() if s[estimates.metric].value is not None]
        rivals = sorted((simplicity(self.selection.sweeps[n]), n) for n in {*scored} - beaten)
        return rivals[0][1] if rivals else self.selection.chosen


def describe_parts(table: Table, parts: Partition) -> dict[str, Characteristics]:
    codes = parts.assignment.part
    return {
        PARTS[code]: describe(table.take(np.flatnonzero(codes == code)))
        for code in (TRAIN, HOLDOUT, TEST)
        if code in codes
    }


def check_parts(
    development: Development, assignment: Assignment, config: Config
) -> tuple[Check, ...]:
    """The checks of the data. Of the test rows they learn only how many units there are."""
    tested = assignment.part == TEST
    time = None if assignment.time is None else assignment.time[tested]
    units = Units(development.table.units.kind, assignment.unit[tested], time)
    return run_checks(development.table, units, config)
