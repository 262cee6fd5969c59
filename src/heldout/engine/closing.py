"""The last jobs, which also depend on the ledger and on what else has been run."""

from functools import partial
from pathlib import Path

from heldout.engine.plan import Plan, replication_name
from heldout.study.jobs import Job, new_job, outputs
from heldout.study.ledger import Look

FIGURE_JOBS = 2


def closing_jobs(plan: Plan, jobs: list[Job], looks: list[Look]) -> list[Job]:
    """`conclude` and `replicate` if `jobs` include the evaluation, then `figures` and `report`."""
    closing, inputs = [], {}
    new = partial(new_job, megabytes=jobs[0].megabytes, study=jobs[0].study)
    if evaluate := next((job for job in jobs if job.stage == "evaluate"), None):
        # The study's own look may be yet to come, and must not change the key when it has.
        others = [look.id for look in looks if not look.job.startswith(evaluate.content)]
        settings = plan.about | {"other_looks": others}
        conclude = new("conclude", "", settings, plan.outcome)
        replications = [_replication(plan, conclude, file) for file in plan.replications]
        closing += [conclude, *replications]
        inputs = {name: paths for name, paths in plan.outcome.items() if name != "look"} | {
            "verdicts": conclude.output("verdicts.npz"),
            "looks": conclude.output("looks.npz"),
            "provenance": conclude.output("public/provenance.json"),
            "replications": outputs(replications, "findings.npz"),
        }
    inputs["findings"] = outputs([job for job in jobs if job.stage == "combine"], "findings.npz")
    settings = plan.about | {"graph": _graph(jobs + closing)}
    shares = [settings | {"share": share, "shares": FIGURE_JOBS} for share in range(FIGURE_JOBS)]
    figures = [new("figures", f"{k}/{FIGURE_JOBS}", s, inputs) for k, s in enumerate(shares, 1)]
    inputs = inputs | {"figures": outputs(figures, "figures.txt")}
    return [*closing, *figures, new("report", "", settings, inputs)]


def _replication(plan: Plan, conclude: Job, file: str) -> Job:
    read = ("development", "assignment", "selection", "estimates")
    return new_job(
        "replicate",
        replication_name(Path(file)),
        {"config": plan.about["config"], "file": file, "models": plan.models},
        {name: plan.outcome[name] for name in read}
        | {"models": list(plan.models.values()), "verdicts": conclude.output("verdicts.npz")},
        sources=plan.about["own_code"] | {file: plan.sources[file]},
        megabytes=conclude.megabytes,
        study=conclude.study,
    )


def _graph(jobs: list[Job]) -> list[tuple[str, str]]:
    """The edges between rules, without those that a longer path implies."""
    stage = {job.folder: job.stage for job in jobs}
    edges = {
        (next(stage[p] for p in Path(path).parents if p in stage), job.stage)
        for job in jobs
        for paths in job.inputs.values()
        for path in paths
    }
    edges |= {(last, "report") for last in stage.values()}
    longer: set[tuple[str, str]] = set()
    while more := {(a, d) for a, b in edges for c, d in edges | longer if b == c} - longer:
        longer |= more
    return sorted(edges - longer)
