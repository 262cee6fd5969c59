from pathlib import Path

import pandas as pd

from heldout.data.checks import Check, refuse_grave
from heldout.protocol.choices import Selection
from heldout.protocol.summary import flat_metrics
from heldout.report.tables import to_csv
from heldout.stages.exchange import config_of, make_public, read
from heldout.stats.inference import estimate
from heldout.stats.predictions import Evaluation, Target
from heldout.study.codec import save, typed
from heldout.study.files import json_bytes
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    refuse_grave(checks := read(job, "checks", tuple[Check, ...]))  # if `accept` has been undone
    config, selection = config_of(job), read(job, "selection", Selection)
    evaluations = read(job, "evaluations", tuple[Evaluation, ...])
    target, metric = typed(job.settings["target"], Target), job.settings["metric"]
    estimates = estimate(
        evaluations, selection.chosen, target, metric, config.inference, config.seed
    )
    save(out / "estimates.npz", estimates)
    scores = pd.DataFrame(
        {"algorithm": name, "score": scores[estimates.metric].value}
        for name, scores in estimates.scores.items()
    )
    make_public(
        out,
        {
            "metrics.json": json_bytes(flat_metrics(estimates, checks)),
            "plots/scores.csv": to_csv(scores),
        },
    )
