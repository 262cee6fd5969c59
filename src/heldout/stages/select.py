from pathlib import Path

from heldout.protocol.choices import Selection
from heldout.protocol.evaluation import Failures, select_working
from heldout.protocol.partition import Development
from heldout.protocol.tables import sweep_table
from heldout.report.tables import to_csv
from heldout.stages.exchange import make_public, metric_of, read, read_tuned
from heldout.study.codec import save
from heldout.study.files import json_bytes, read_json
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    metric, failures = metric_of(job), Failures()
    development = read(job, "development", Development)
    sweeps = [read_tuned(job, s, f, development)[1].sweep for s, f in job.settings["sweeps"]]
    for path in job.inputs.get("failures", []):
        failures |= read_json(Path(path))
    selection = select_working(sweeps, failures, metric)
    save_selection(out, selection)
    if job.settings["index"] == 0:
        make_public(out, {"tables/sweep.csv": to_csv(sweep_table(selection))})


def save_selection(out: Path, selection: Selection) -> None:
    best = {n: s.candidates[s.best] for n, s in selection.sweeps.items() if s.best is not None}
    algorithms = {name: {"params": c.params, "score": c.score} for name, c in best.items()}
    plain = {"metric": selection.metric, "chosen": selection.chosen, "algorithms": algorithms}
    save(out / "selection.npz", selection)
    (out / "best.json").write_bytes(json_bytes(plain))
