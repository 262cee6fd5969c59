from pathlib import Path
from typing import Any

from heldout.protocol.algorithms import Algorithm
from heldout.protocol.choices import Selection, Sweep
from heldout.protocol.selection import rank, select
from heldout.protocol.tables import sweep_table
from heldout.protocol.trials import Trial
from heldout.report.tables import to_csv
from heldout.stages.exchange import make_public
from heldout.stats.metrics import Metric, primary_metric
from heldout.stats.predictions import Target
from heldout.study.codec import load, save, typed
from heldout.study.files import json_bytes
from heldout.study.jobs import Job, shelved


def run(job: Job, out: Path) -> None:
    metric = primary_metric(job.settings["metric"], typed(job.settings["target"], Target))
    sweeps = [
        ranked(typed(shelved(entry["algorithm"]), Algorithm), entry["trials"], metric)
        for entry in job.settings["sweeps"]
    ]
    selection = select(sweeps, metric)
    save(out / "selection.npz", selection)
    (out / "best.json").write_bytes(json_bytes(_best(selection)))
    if job.settings["index"] == 0:
        make_public(out, {"tables/sweep.csv": to_csv(sweep_table(selection))})


def ranked(algorithm: Algorithm, shards: list[str], metric: Metric) -> Sweep:
    trials = [trial for path in shards for trial in load(Path(path), tuple[Trial, ...])]
    return rank(algorithm, trials, metric)


def _best(selection: Selection) -> dict[str, Any]:
    best = {n: s.candidates[s.best] for n, s in selection.sweeps.items() if s.best is not None}
    return {
        "metric": selection.metric,
        "chosen": selection.chosen,
        "algorithms": {name: {"params": c.params, "score": c.score} for name, c in best.items()},
    }
