"""The figures and tables of each analysis. Its sentences are shown without an entry here."""

from collections.abc import Callable, Mapping, Sequence

from heldout.analyses.findings import Findings
from heldout.report.analysis_views import columns, curves, replication, reruns, simulation
from heldout.report.blocks import Block

# Takes the findings and the study's colour for each algorithm.
View = Callable[[Findings, Mapping[str, str]], Sequence[Block]]

# By `Findings.name`; "replication" serves every replication.
VIEWS: dict[str, View] = {
    "importance": columns.importance,
    "learning_curve": curves.learning_curve,
    "permutation": reruns.permutation,
    "replication": replication.replication,
    "screen": columns.screen,
    "sensitivity": reruns.sensitivity,
    "simulation": simulation.simulation,
    "subgroups": columns.subgroups,
}
