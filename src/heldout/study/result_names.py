"""The files that a run may write, as glob patterns, known before any job has run."""

from collections.abc import Iterable

from heldout.config import Config
from heldout.study.index import INDEX
from heldout.study.ownership import IN_GIT

FILES = (
    *IN_GIT,
    INDEX,
    "report.html",
    "model.joblib",
    "tables/main.md",
    "tables/main.tex",
)
TABLES = {
    "": "main partition predictions sweep characteristics",
    "importance": "importance",
    "learning_curve": "learning_curve capacity_curve capacity_best",
    "permutation": "permutation",
    "screen": "screen screen_counts",
    "sensitivity": "sensitivity sensitivity_runs",
    "subgroups": "subgroups",
    "simulation": "power size_needed protocols simulation_choices simulation_failures",
}
# By analysis, and by the names in `Task.figures`.
FIGURES = {
    "": "scores differences map missing sweep-*",
    "confusion": "confusion",
    "label_confusion": "confusion",
    "ranking": "roc precision-recall",
    "calibration": "calibration",
    "decision_curve": "decision-curve",
    "residuals": "predicted predicted-* residuals residuals-*",
    "importance": "importance",
    "learning_curve": "learning-curve capacity-*",
    "permutation": "permutation",
    "screen": "screen screen-image",
    "sensitivity": "sensitivity-scores sensitivity-winners",
    "subgroups": "subgroups-*",
    "simulation": "simulation-*",
}


def result_names(config: Config, figures: Iterable[str], replications: Iterable[str]) -> list[str]:
    """`figures` are the task's. What an outside analysis writes is checked only on publishing."""
    parts = ["", *figures, *config.model_dump()["analyses"]]
    tables = [name for part in parts for name in TABLES.get(part, "").split()]
    drawn = [name for part in parts for name in FIGURES.get(part, "").split()]
    return [
        *FILES,
        *(f"tables/{name}.csv" for name in tables),
        *(f"figures/{name}.{suffix}" for name in drawn for suffix in ("svg", "pdf", "csv")),
        *(f"replications/{name}.{end}" for name in replications for end in ("json", "*.csv")),
    ]
