"""The last jobs, which also depend on the ledger and on what else has been run."""

from pathlib import Path

from heldout.engine.plan import Plan, replication_name
from heldout.study.jobs import Job, new_job, outputs
from heldout.study.ledger import Look

FIGURE_JOBS = 2


def closing_jobs(plan: Plan, jobs: list[Job], looks: list[Look]) -> list[Job]:
    """`conclude` and `replicate` if `jobs` include the evaluation, then `figures` and `report`."""
    closing, inputs = [], {}
    megabytes = plan.stage("collect")[0].megabytes
    if evaluate := next((job for job in jobs if job.stage == "evaluate"), None):
        # The study's own look may be yet to come, and must not change the key when it has.
        others = [look.id for look in looks if look.job != evaluate.key]
        settings = plan.about | {"other_looks": others}
        conclude = new_job("conclude", "", settings, plan.outcome, megabytes=megabytes)
        replications = [_replication(plan, conclude, file) for file in plan.replications]
        closing += [conclude, *replications]
        inputs = plan.outcome | {
            "verdicts": conclude.output("verdicts.npz"),
            "looks": conclude.output("looks.npz"),
            "provenance": conclude.output("public/provenance.json"),
            "replications": outputs(replications, "findings.npz"),
        }
    inputs["findings"] = outputs([job for job in jobs if job.stage == "combine"], "findings.npz")
    settings = plan.about | {"graph": _graph(jobs + closing)}
    figures = [
        new_job(
            "figures",
            f"{share + 1}/{FIGURE_JOBS}",
            settings | {"share": share, "shares": FIGURE_JOBS},
            inputs,
            megabytes=megabytes,
        )
        for share in range(FIGURE_JOBS)
    ]
    inputs = inputs | {"figures": outputs(figures, "figures.txt")}
    return [*closing, *figures, new_job("report", "", settings, inputs, megabytes=megabytes)]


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
    )


def _graph(jobs: list[Job]) -> list[tuple[str, str]]:
    """The edges between rules, without those that a longer path implies."""
    stage = {job.name: job.stage for job in jobs}
    edges = {
        (stage[path.split("/")[1]], job.stage)
        for job in jobs
        for paths in job.inputs.values()
        for path in paths
    }
    edges |= {(last, "report") for last in stage.values()}
    longer: set[tuple[str, str]] = set()
    while more := {(a, d) for a, b in edges for c, d in edges | longer if b == c} - longer:
        longer |= more
    return sorted(edges - longer)
