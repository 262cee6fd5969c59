from pathlib import Path

from heldout.protocol.algorithms import Algorithm
from heldout.protocol.partition import Development
from heldout.protocol.sweep import Shard, sweep
from heldout.stages.exchange import read
from heldout.stats.metrics import primary_metric
from heldout.study.codec import save, typed
from heldout.study.jobs import Job, shelved


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    algorithm = typed(shelved(job.settings["algorithm"]), Algorithm)
    metric = primary_metric(job.settings["metric"], development.table.schema.target)
    shard = typed(job.settings["shard"], Shard)
    save(out / "trials.npz", sweep(algorithm, development, metric, shard))
