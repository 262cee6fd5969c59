from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from heldout.data.table import Table
from heldout.protocol.choices import Selection
from heldout.protocol.evaluation import evaluate_branches
from heldout.protocol.persistence import load_model
from heldout.protocol.tables import predictions_table
from heldout.report.tables import to_csv
from heldout.stages.exchange import make_public, metric_of, read_all, running
from heldout.stages.select import save_selection
from heldout.stats.predictions import Predictions
from heldout.study.codec import content_hash, save
from heldout.study.files import json_bytes
from heldout.study.git import commit
from heldout.study.jobs import Job
from heldout.study.ledger import Look, record


@dataclass(frozen=True)
class StoredModel:
    job: Job
    algorithm: str
    path: str

    def predict(self, table: Table) -> Predictions:
        with running(self.job, self.algorithm):
            return load_model(Path(self.path)).predict(table)


def run(job: Job, out: Path) -> None:
    tests, selections = read_all(job, "test", Table), read_all(job, "selection", Selection)
    look = _look(job, tests, selections)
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


def _look(job: Job, tests: list[Table], selections: list[Selection]) -> Look:
    """Identified by what is scored, and by nothing that a new version of the code changes."""
    settings = [
        {
            name: {"estimator": found.estimator, "params": found.candidates[found.best].params}
            for name, found in sorted(selection.sweeps.items())
            if found.best is not None
        }
        for selection in selections
    ]
    schema = tests[0].schema
    # The same column read another way, as a category or with other cells missing, is another.
    holes = np.isnan(tests[-1].x).sum(axis=0).tolist()
    features = tests[-1].schema.features
    read = sorted((f.name, f.kind, count) for f, count in zip(features, holes, strict=True))
    columns = [read, schema.target.columns, schema.target.task]
    rows = [np.sort(test.key) for test in tests]
    return Look(
        id=content_hash([rows, columns, settings, job.settings["scored"]])[:16],
        date=datetime.now(UTC).isoformat(timespec="microseconds"),
        commit=commit(),
        job=job.key,
        seed=job.settings["scored"]["seed"],
        chosen=selections[0].chosen,
        settings=settings[0],
        test_rows=len(np.unique(np.concatenate([test.row for test in tests]))),
        marks=job.settings["marks"],
    )
