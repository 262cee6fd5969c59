import platform
from importlib.metadata import version
from pathlib import Path

from heldout.data.characteristics import Characteristics
from heldout.data.checks import Check
from heldout.protocol.choices import Selection
from heldout.protocol.outcome import Outcome
from heldout.protocol.partition import Assignment, Development
from heldout.protocol.selection import selection_checks
from heldout.protocol.summary import FORMAT, summarise
from heldout.report.wording import verdict
from heldout.stages.exchange import config_of, make_public, read
from heldout.stats.estimates import Estimates, Verdicts
from heldout.stats.predictions import Evaluation
from heldout.stats.verdicts import conclude
from heldout.study.codec import save
from heldout.study.files import json_bytes, read_json
from heldout.study.fingerprints import versions
from heldout.study.git import commit
from heldout.study.jobs import Job, read_spec
from heldout.study.ledger import Look, on_same_data, read_looks, record
from heldout.study.own_code import code_used_by


def run(job: Job, out: Path) -> None:
    looks = _looks(job)
    development, selection = (
        read(job, "development", Development),
        read(job, "selection", Selection),
    )
    estimates, target = read(job, "estimates", Estimates), development.table.schema.target
    verdicts = conclude(estimates, selection.chosen, target, config_of(job).inference, len(looks))
    outcome = gather_outcome(job, development, verdicts)
    save(out / "verdicts.npz", verdicts)
    save(out / "looks.npz", looks)
    (out / "verdict.txt").write_bytes("\n".join(verdict(outcome)).encode())
    algorithms = [read_spec(spec, job.paths) for spec in job.settings["algorithms"]]
    own_code, libraries = code_used_by([job.settings["config"], algorithms], job.paths)
    provenance = {
        "format": FORMAT,
        "data": job.settings["data"],
        "seed": outcome.config.seed,
        "config": outcome.config.model_dump(by_alias=True),
        "code": job.code,
        "own_code": own_code,
        "versions": versions() | {"snakemake": version("snakemake")} | libraries,
        "commit": commit() or None,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
    make_public(
        out,
        {"summary.json": json_bytes(summarise(outcome)), "provenance.json": json_bytes(provenance)},
    )


def gather_outcome(job: Job, development: Development, verdicts: Verdicts) -> Outcome:
    selection = read(job, "selection", Selection)
    return Outcome(
        config=config_of(job),
        development=development,
        assignment=read(job, "assignment", Assignment),
        characteristics=read(job, "characteristics", dict[str, Characteristics]),
        checks=read(job, "checks", tuple[Check, ...]) + selection_checks(selection),
        left_out=job.settings["left_out"],
        selection=selection,
        evaluations=read(job, "evaluations", tuple[Evaluation, ...]),
        estimates=read(job, "estimates", Estimates),
        verdicts=verdicts,
        test_explored=job.settings["test_explored"],
    )


def _looks(job: Job) -> list[Look]:
    folders = [Path(folder) for folder in job.context["ledger"]]
    own = Look(**read_json(Path(job.inputs["look"][0])))
    record([own], folders)  # Results may have arrived without their ledger.
    return on_same_data(read_looks(folders), own.marks)
