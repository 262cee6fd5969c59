"""What a check is given, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from heldout.config import Config
from heldout.data.table import Table
from heldout.stats.units import Units

Status = Literal["passed", "failed", "skipped", "accepted"]


@dataclass(frozen=True)
class CheckInput:
    """`rows` are those outside the test part. Of the test rows, a check sees only the units."""

    rows: Table
    test: Units
    config: Config


@dataclass(frozen=True)
class Question:
    """What to ask where a failed check would void the headline.

    Yes means that the finding is harmless, and `accept` words that case. For no there is a
    `remedy`, which the `data` keys in `fix` carry out.
    """

    text: str
    remedy: str
    accept: str
    fix: dict[str, object]


@dataclass(frozen=True)
class CheckResult:
    status: Status
    message: str
    question: Question | None = None
