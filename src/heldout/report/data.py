"""All that a report is made from."""

from dataclasses import dataclass, field

from heldout.analyses.findings import Findings
from heldout.protocol.outcome import Outcome


@dataclass(frozen=True)
class LookRecord:
    """One opening of test rows, as the ledger recorded it."""

    date: str
    commit: str
    seed: int
    chosen: str
    algorithms: tuple[str, ...]
    test_rows: int


@dataclass(frozen=True)
class ReportData:
    """`outcome` is None after a simulation alone; `graph` holds the edges between rule names."""

    outcome: Outcome | None
    findings: tuple[Findings, ...] = ()
    replications: tuple[Findings, ...] = ()
    looks: tuple[LookRecord, ...] = ()
    provenance: dict[str, str] = field(default_factory=dict)
    graph: tuple[tuple[str, str], ...] = ()
