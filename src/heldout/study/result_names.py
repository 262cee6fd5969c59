"""The files that a run may write, as glob patterns, known before any job has run."""

from collections.abc import Collection, Iterable

from heldout.config import Config
from heldout.config.analyses import ANALYSES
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
TABLES = ("main", "partition", "predictions", "sweep", "characteristics")
# By the names in `Task.figures`.
FIGURES = {
    "": "scores differences map feature missing sweep-* replication-*-scores replication-*-shift",
    "confusion": "confusion",
    "label_confusion": "confusion",
    "ranking": "roc precision-recall",
    "calibration": "calibration",
    "decision_curve": "decision-curve",
    "residuals": "predicted predicted-* residuals residuals-*",
}


def result_names(
    config: Config, figures: Collection[str], replications: Iterable[str]
) -> list[str]:
    """`figures` are the task's, or name an analysis that runs although the config omits it."""
    analyses = [
        ANALYSES[name] for name in (*config.analyses, *filter(ANALYSES.__contains__, figures))
    ]
    tables = [*TABLES, *(name for analysis in analyses for name in analysis.tables)]
    drawn = [name for part in ("", *figures) for name in FIGURES.get(part, "").split()]
    drawn += [name for analysis in analyses for name in analysis.figures]
    return [
        *FILES,
        *(f"tables/{name}.csv" for name in tables),
        *(f"figures/{name}.{suffix}" for name in drawn for suffix in ("svg", "pdf", "csv")),
        *(f"replications/{name}.{end}" for name in replications for end in ("json", "*.csv")),
    ]
