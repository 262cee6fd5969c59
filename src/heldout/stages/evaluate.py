from dataclasses import asdict, dataclass
from pathlib import Path

from heldout.data.checks import Check, refuse_grave
from heldout.data.table import Table
from heldout.protocol.choices import Selection
from heldout.protocol.evaluation import evaluate_branches
from heldout.protocol.persistence import load_model
from heldout.protocol.tables import predictions_table
from heldout.report.tables import to_csv
from heldout.stages.exchange import make_public, metric_of, read, read_all, running
from heldout.stages.select import save_selection
from heldout.stats.predictions import Predictions
from heldout.study.codec import save
from heldout.study.files import json_bytes
from heldout.study.jobs import Job
from heldout.study.ledger import record
from heldout.study.looks import new_look


@dataclass(frozen=True)
class StoredModel:
    job: Job
    algorithm: str
    path: str

    def predict(self, table: Table) -> Predictions:
        with running(self.job, self.algorithm):
            return load_model(Path(self.path)).predict(table)


def run(job: Job, out: Path) -> None:
    refuse_grave(read(job, "checks", tuple[Check, ...]))
    tests, selections = read_all(job, "test", Table), read_all(job, "selection", Selection)
    look = new_look(job.settings["look"], tests, selections, job.key, job.paths)
    record([look], [Path(folder) for folder in job.context["ledger"]])
    # Without its date and commit, so that the same evaluation gives the same bytes.
    (out / "look.json").write_bytes(json_bytes(asdict(look) | {"date": "", "commit": ""}))

    branches = []
    for test, selection, part in zip(tests, selections, job.settings["partitions"], strict=True):
        fitted = [name for name, found in selection.sweeps.items() if found.best is not None]
        models = {name: StoredModel(job, name, part["models"][name]) for name in fitted}
        branches.append((test, selection, models, part["origin"]))
    selection, evaluations = evaluate_branches(branches, metric_of(job))
    save_selection(out, selection)
    save(out / "evaluations.npz", evaluations)
    predictions = predictions_table(evaluations, tests[0].schema.target)
    make_public(out, {"tables/predictions.csv": to_csv(predictions)})
