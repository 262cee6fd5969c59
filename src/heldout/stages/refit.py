from pathlib import Path

from heldout.protocol.evaluation import Failures, failing_alone, rank_shards
from heldout.protocol.model import refit
from heldout.protocol.partition import Development
from heldout.protocol.persistence import load_model, save_model
from heldout.stages.exchange import ShardResult, read, read_algorithm, read_all, running
from heldout.stats.metrics import primary_metric
from heldout.study.codec import save
from heldout.study.files import json_bytes
from heldout.study.jobs import Job

MODEL, FAILURES = "model.pkl.zst", "failures.json"


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    algorithm = read_algorithm(job, job.settings["algorithm"])
    metric = primary_metric(job.settings["metric"], development.table.schema.target)
    found = rank_shards(algorithm, read_all(job, "trials", ShardResult), metric)
    save(out / "algorithm.npz", algorithm)
    (out / MODEL).touch()
    failures: Failures = {}
    if found.best is not None:
        name = algorithm.name
        with failing_alone(name, failures, "in the final fit"), running(job, name):
            model = refit(algorithm, found.candidates[found.best].params, development)
            with failing_alone(name, failures, "its model cannot be pickled"):
                save_model(out / MODEL, model)
                load_model(out / MODEL)
    (out / FAILURES).write_bytes(json_bytes(failures))
