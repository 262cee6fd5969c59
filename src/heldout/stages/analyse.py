from pathlib import Path

from heldout.analyses.findings import Context
from heldout.analyses.registry import ANALYSES
from heldout.protocol.algorithms import resolve_algorithms
from heldout.protocol.choices import Selection
from heldout.protocol.evaluation import working_candidates
from heldout.protocol.partition import Development
from heldout.stages.exchange import config_of, read, read_all
from heldout.stats.estimates import Estimates
from heldout.stats.predictions import Evaluation
from heldout.study.codec import save
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    analysis = ANALYSES[job.settings["analysis"]]
    save(out / "records.npz", analysis.run(gather_context(job), job.settings["batch"]))


def gather_context(job: Job) -> Context:
    """As much of the study as the analysis was given."""
    development = read(job, "development", Development)
    selection = next(iter(read_all(job, "selection", Selection)), None)
    candidates = resolve_algorithms(config := config_of(job), development)
    return Context(
        config,
        development,
        working_candidates(candidates, selection) if selection else candidates,
        selection,
        next(iter(read_all(job, "evaluations", tuple[Evaluation, ...])), ()),
        next(iter(read_all(job, "estimates", Estimates)), None),
    )
