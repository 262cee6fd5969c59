"""`heldout verify`: run the study again in a scratch folder, with nothing reused, and compare."""

import os
import subprocess
import sys
from argparse import Namespace
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from heldout.config import parse_config, read_config
from heldout.engine.glance import aligned
from heldout.errors import HeldoutError
from heldout.study.circumstances import changes, circumstances
from heldout.study.codec import load
from heldout.study.comparison import Match, compare_job
from heldout.study.files import read_json
from heldout.study.layout import CONFIG, LEDGER, REPLICATIONS, RESULTS
from heldout.study.ledger import Look, record
from heldout.study.lock import lock_study
from heldout.study.publish import Published, published, stored
from heldout.study.scaffold import copy_missing, skeleton
from heldout.study.store import PUBLIC, is_whole

ORDER = (
    "collect", "partition", "check", "sweep", "select", "refit", "evaluate", "bootstrap",
    "analyse", "combine", "conclude", "replicate", "figures", "report",
)  # fmt: skip
# How work is dealt into these jobs may differ between versions; the next stage has their sum.
SHARED_OUT = ("sweep", "analyse")
WORDS = {Match.IDENTICAL: "identical", Match.ROUNDING: "equal but for rounding"}


def main(arguments: Namespace) -> int:
    lock_study()
    stored("report")
    entries = published()
    with TemporaryDirectory(prefix="heldout-verify-") as folder:
        scratch = Path(folder).resolve() / "study" / Path.cwd().name
        _recompute(scratch, entries, arguments.snakemake)
        with chdir(scratch):
            again = {(e.stage, e.label): e.folder.absolute() for e in published()}
        if (then := _provenance(Path())) and (now := _provenance(scratch)):
            for change in changes(circumstances(then), circumstances(now)):
                print(f"Changed since the results were made: {change}")
        rows: list[list[str]] = []
        for stage in (s for s in ORDER if any(entry.stage == s for entry in entries)):
            jobs = [entry for entry in entries if entry.stage == stage]
            if stage in SHARED_OUT and any((stage, job.label) not in again for job in jobs):
                continue
            match, where = max(compare_job(job, again.get((stage, job.label))) for job in jobs)
            if match == Match.DIFFERENT:
                print(aligned([*rows, [stage, "DIFFERS"]]))
                print(f"\nThe first stage that differs is {stage}: {where}.")
                return 1
            rows.append([stage, WORDS[match]])
    print(f"{aligned(rows)}\n\nThe results hold.")
    return 0


def _recompute(scratch: Path, entries: list[Published], extra: list[str]) -> None:
    data = parse_config(read_config(CONFIG)).data.files
    own_code = [*Path().glob("*.py"), *map(Path, _provenance(Path()).get("own_code", ()))]
    for path in {CONFIG, *map(Path, data), *own_code, *REPLICATIONS.glob("*")}:
        copy = Path(os.path.normpath(scratch / path))
        if path.is_file() and copy.is_relative_to(scratch.parent.parent):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.symlink_to(path.absolute())
    copy_missing(skeleton(), scratch)
    goals = []
    for entry in entries:
        if entry.stage == "conclude" and is_whole(entry.folder):
            # The looks that the verdicts were corrected for, not those made since.
            record(load(entry.folder / "looks.npz", list[Look]), [scratch / LEDGER])
        goals += ["run"] * (entry.stage == "evaluate")
        goals += ["simulate"] * ((entry.stage, entry.label) == ("combine", "simulation"))
    # Out of reach of any repository, so that no ledger is read or written but the copy.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "DVC_"))}
    environment["GIT_CEILING_DIRECTORIES"] = str(scratch.parent)
    for goal in goals:
        command = [sys.executable, "-m", "heldout.cli", goal, str(scratch), "--", *extra]
        if subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode:
            raise HeldoutError("The study could not be run again.", "See the message above.")


def _provenance(study: Path) -> dict[str, Any]:
    found = (study / RESULTS / "store").glob(f"conclude-*/{PUBLIC}/provenance.json")
    return next((dict(read_json(path)) for path in found if is_whole(path.parent.parent)), {})
