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

    `accept` words the case that the finding is harmless, which is what yes means if `yes_accepts`.
    Otherwise there is a `remedy`, which the `data` keys in `fix` carry out, if any can.
    """

    text: str
    remedy: str
    accept: str
    fix: dict[str, object]
    yes_accepts: bool = True


@dataclass(frozen=True)
class CheckResult:
    status: Status
    message: str
    question: Question | None = None
