from pathlib import Path

from heldout.protocol.evaluation import try_sweep
from heldout.protocol.partition import Development
from heldout.protocol.sweep import Shard
from heldout.stages.exchange import read, read_algorithm, running
from heldout.stats.metrics import primary_metric
from heldout.study.codec import save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    algorithm = read_algorithm(job, job.settings["algorithm"])
    metric = primary_metric(job.settings["metric"], development.table.schema.target)
    if not (trials := job.context["crashes"].get(algorithm.name)):
        with running(job, algorithm.name):
            trials = try_sweep(algorithm, development, metric, Shard(**job.settings["shard"]))
    save(out / "trials.npz", trials)
