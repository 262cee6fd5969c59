from pathlib import Path

from heldout.protocol.evaluation import Failures, failing_alone
from heldout.protocol.model import refit
from heldout.protocol.partition import Development
from heldout.protocol.persistence import load_model, save_model
from heldout.protocol.tuning import settled
from heldout.stages.exchange import read, read_tuned, running
from heldout.study.codec import save
from heldout.study.files import json_bytes, read_json
from heldout.study.jobs import Job

MODEL, FAILURES, ALGORITHM, TUNED = "model.pkl.zst", "failures.json", "algorithm.npz", "tuned.npz"


def run(job: Job, out: Path) -> None:
    development = read(job, "development", Development)
    algorithm, tuned = read_tuned(job, job.settings["algorithm"], job.inputs["trials"], development)
    found, name = tuned.sweep, algorithm.name
    save(out / ALGORITHM, algorithm := settled(algorithm, found))
    save(out / TUNED, tuned)
    (out / MODEL).touch()
    failures: Failures = {}
    if found.best is not None:
        with failing_alone(name, failures, "in the final fit"), running(job, name):
            files = dict(
                zip(job.settings["members"], map(Path, job.inputs["members"]), strict=True)
            )
            members = {
                member.name: load_model(files[member.name])
                for member in algorithm.members
                if not read_json(files[member.name].with_name(FAILURES))
            }
            model = refit(algorithm, found.candidates[found.best].params, development, members)
            with failing_alone(name, failures, "its model cannot be pickled"):
                save_model(out / MODEL, model)
                load_model(out / MODEL)
    (out / FAILURES).write_bytes(json_bytes(failures))
