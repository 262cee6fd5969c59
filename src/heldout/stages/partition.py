from pathlib import Path

from heldout.data.table import Table
from heldout.protocol.outcome import describe_parts
from heldout.protocol.partition import partition_at
from heldout.protocol.placement import Placement
from heldout.protocol.tables import partition_table
from heldout.report.tables import to_csv
from heldout.stages.exchange import config_of, make_public, read
from heldout.study.codec import load, save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    placement = load(job.paths.specs / job.settings["placement"], Placement)
    table = placement.apply(read(job, "table", Table))
    parts = partition_at(table, config_of(job), job.settings["index"])
    save(out / "development.npz", parts.development)
    save(out / "test.npz", parts.test)
    save(out / "assignment.npz", parts.assignment)
    save(out / "characteristics.npz", describe_parts(table, parts))
    if job.settings["index"] == 0:
        rows = partition_table(parts.assignment, table.schema)
        make_public(out, {"tables/partition.csv": to_csv(rows)})
