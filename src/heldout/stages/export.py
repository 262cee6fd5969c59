from pathlib import Path

from heldout.data.table import Table
from heldout.learners.algorithm import Algorithm
from heldout.protocol.choices import Selection
from heldout.protocol.model import final_model
from heldout.protocol.partition import Development, every_row
from heldout.protocol.persistence import export_model, load_model, save_model
from heldout.stages.exchange import config_of, read
from heldout.stages.refit import ALGORITHM, MODEL
from heldout.study.codec import load
from heldout.study.jobs import Job
from heldout.study.store import PUBLIC


def run(job: Job, out: Path) -> None:
    config, selection = config_of(job), read(job, "selection", Selection)
    development = read(job, "development", Development)
    evaluated = Path(job.settings["models"][selection.chosen])
    if config.refits_finally:
        algorithm = load(evaluated.with_name(ALGORITHM), Algorithm)
        model = final_model(algorithm, selection, every_row(read(job, "table", Table), development))
        save_model(out / MODEL, model)
    else:
        model = load_model(evaluated)
    (out / PUBLIC).mkdir()
    export_model(out / PUBLIC / "model.joblib", model, development.table.schema, config)
