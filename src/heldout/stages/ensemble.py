from pathlib import Path

from heldout.protocol.evaluation import try_weigh
from heldout.protocol.partition import Development
from heldout.protocol.tuning import tune
from heldout.stages.exchange import read, read_algorithm, read_tuned, running
from heldout.stats.metrics import primary_metric
from heldout.study.codec import save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    ensemble = read_algorithm(job, job.settings["algorithm"])
    metric = primary_metric(job.settings["metric"], development.table.schema.target)
    if cause := job.context["crashes"].get(ensemble.name):
        tuned = tune(ensemble, [cause], development, metric)
    else:
        members = [read_tuned(job, s, files, development) for s, files in job.settings["sweeps"]]
        with running(job, ensemble.name):
            tuned = try_weigh(ensemble, members, development, metric)
    save(out / "tuned.npz", tuned)
