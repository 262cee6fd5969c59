from pathlib import Path

from heldout.protocol.choices import Selection
from heldout.protocol.partition import Development
from heldout.protocol.persistence import export_model, load_model
from heldout.stages.exchange import config_of, read
from heldout.study.jobs import Job
from heldout.study.store import PUBLIC


def run(job: Job, out: Path) -> None:
    model = load_model(Path(job.settings["models"][read(job, "selection", Selection).chosen]))
    schema = read(job, "development", Development).table.schema
    (out / PUBLIC).mkdir()
    export_model(out / PUBLIC / "model.joblib", model, schema, config_of(job))
