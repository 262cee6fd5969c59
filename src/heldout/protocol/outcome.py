"""A finished study: what the summary, the tables and the report are made from."""

from dataclasses import dataclass

from heldout.config import Config
from heldout.data.characteristics import Characteristics
from heldout.data.checks import Check
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Assignment, Development
from heldout.stats.estimates import Estimates, Verdicts
from heldout.stats.predictions import Evaluation


@dataclass(frozen=True)
class Outcome:
    """`characteristics` goes by part; `left_out` says why a default algorithm did not run."""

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
