from pathlib import Path

from heldout.protocol.algorithms import Algorithm
from heldout.protocol.model import refit
from heldout.protocol.partition import Development
from heldout.stages.exchange import read, save_model
from heldout.stages.select import ranked
from heldout.stats.metrics import primary_metric
from heldout.study.codec import save, typed
from heldout.study.jobs import Job, shelved

MODEL = "model.pkl.zst"


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    algorithm = typed(shelved(job.settings["algorithm"]), Algorithm)
    metric = primary_metric(job.settings["metric"], development.table.schema.target)
    found = ranked(algorithm, job.inputs["trials"], metric)
    save(out / "algorithm.npz", algorithm)
    if found.best is None:
        (out / MODEL).touch()  # Every fit failed, which `select` reports.
    else:
        params = found.candidates[found.best].params
        save_model(out / MODEL, refit(algorithm, params, development))
