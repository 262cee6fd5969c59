"""`heldout verify`: run the study again in a scratch folder, with nothing reused, and compare."""

import os
import subprocess
import sys
from argparse import Namespace
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from heldout.cli.run import make_table
from heldout.config import parse_config, read_config
from heldout.engine.console_summary import aligned
from heldout.errors import HeldoutError
from heldout.study.circumstances import changes, circumstances
from heldout.study.codec import load
from heldout.study.comparison import Match, compare_job
from heldout.study.files import files_under, read_json
from heldout.study.index import provenance, published, stored, study_paths
from heldout.study.layout import CONFIG, StudyPaths
from heldout.study.ledger import Look, record
from heldout.study.lock import lock_study
from heldout.study.own_code import code_used_by
from heldout.study.scaffold import copy_missing, skeleton
from heldout.study.store import scratch_folder

ORDER = (
    "collect", "partition", "check", "sweep", "ensemble", "refit", "select", "evaluate", "export",
    "bootstrap",
    "analyse", "combine", "conclude", "replicate", "figures", "report",
)  # fmt: skip
# Versions may divide the work of these stages differently; the next stage has their sum.
BATCHED = ("sweep", "analyse")
PICTURES = ("figures", "report")
WORDS = {Match.IDENTICAL: "identical", Match.ROUNDING: "equal but for rounding"}


def main(arguments: Namespace) -> int:
    make_table()
    lock_study(paths := study_paths())
    stored("report", "", paths)
    entries, then = published(paths), _provenance(paths)
    with scratch_folder(paths) as folder:
        # As deep as the study, so that paths such as ../table.csv stay in the scratch folder.
        scratch = folder.resolve().joinpath(*Path.cwd().parts[1:])
        _copy_inputs(scratch, paths)
        _recompute(scratch, paths, arguments.snakemake)
        with chdir(scratch):
            again = {(e.stage, e.label): scratch / paths.store / e.name for e in published(paths)}
            now = _provenance(paths)
        for change in changes(circumstances(then), circumstances(now)) if then and now else []:
            print(f"Changed since the results were made: {change}")
        rows: list[list[str]] = []
        for stage in ORDER:
            pairs = [(e, again.get((stage, e.label))) for e in entries if e.stage == stage]
            if not pairs or (stage in BATCHED and not all(new for _, new in pairs)):
                continue
            # Another version draws the same numbers differently, so these can only be undamaged.
            if redrawn := stage in PICTURES and then.get("code") != now.get("code"):
                pairs = [(old, paths.store / old.name) for old, _ in pairs]
            match, where = max(compare_job(old, new, paths) for old, new in pairs)
            if match == Match.DIFFERENT:
                print(aligned([*rows, [stage, "DIFFERS"]]))
                print(f"\nThe first stage that differs is {stage}: {where}.")
                return 1
            rows.append([stage, "undamaged; made by another version" if redrawn else WORDS[match]])
    print(f"{aligned(rows)}\n\nThe results hold.")
    return 0


def _copy_inputs(scratch: Path, paths: StudyPaths) -> None:
    """The scratch study has none of the user's rules, so it starts from the table."""
    settings = read_config(CONFIG)
    data = list(map(Path, parse_config(settings).data.files))
    own_code = [*Path().glob("*.py"), *map(Path, code_used_by(settings, paths)[0])]
    own_code += [folder / name for folder in own_code for name in files_under(folder)]
    profiles = [Path("profiles", name) for name in files_under(Path("profiles"))]
    # Real copies of whatever a run might write to.
    copied = [file for file in (CONFIG, paths.rows, *own_code, *profiles) if file.is_file()]
    copy_missing(skeleton() | {Path(os.path.normpath(f)): f for f in copied}, scratch)
    for file in [*data, *paths.replications.glob("*")]:
        link = Path(os.path.normpath(scratch / file))
        if file.is_file() and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file.absolute())


def _recompute(scratch: Path, paths: StudyPaths, extra: list[str]) -> None:
    jobs = {(entry.stage, entry.label) for entry in published(paths)}
    with suppress(HeldoutError):
        # The looks that the verdicts were corrected for, not those made since.
        looks = load(stored("conclude", "", paths) / "looks.npz", list[Look])
        # The study's own is made again, and another version may give it another id.
        own = Look(**read_json(stored("evaluate", "", paths) / "look.json"))
        others = [look for look in looks if look.id not in (own.id, own.same_as)]
        record(others, [scratch / paths.ledger])
    # Out of reach of any repository, so that no ledger is read or written but the copy.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "DVC_"))}
    environment["GIT_CEILING_DIRECTORIES"] = str(scratch.parent)
    for goal, job in (("run", ("evaluate", "")), ("simulate", ("combine", "simulation"))):
        command = [sys.executable, "-m", "heldout.cli", goal, str(scratch), "--", *extra]
        if job in jobs and subprocess.call(command, env=environment, stdout=subprocess.DEVNULL):
            raise HeldoutError("The study could not be run again.", "See the message above.")


def _provenance(paths: StudyPaths) -> dict[str, Any]:
    with suppress(HeldoutError):
        return provenance(paths)
    return {}
