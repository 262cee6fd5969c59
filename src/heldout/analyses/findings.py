"""What an analysis is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import isfinite
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from heldout.config import Config
    from heldout.protocol.algorithms import Candidates
    from heldout.protocol.choices import Selection
    from heldout.protocol.partition import Development
    from heldout.stats.estimates import Estimates
    from heldout.stats.predictions import Evaluation

Record = dict[str, Any]


@dataclass(frozen=True)
class Context:
    """The study so far. `Analysis.needs` says how much of it is filled in."""

    config: Config
    development: Development
    candidates: Candidates
    selection: Selection | None = None
    evaluations: tuple[Evaluation, ...] = ()
    estimates: Estimates | None = None
    options: Any = None


@dataclass(frozen=True)
class Findings:
    """Tables to publish, a few named values, and what they say in plain sentences."""

    name: str = ""
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    sentences: tuple[str, ...] = ()


def json_number(value: Any) -> float | None:
    """A value as JSON can hold it: None where it is undefined."""
    return float(value) if value is not None and isfinite(value) else None
