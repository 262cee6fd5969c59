"""`heldout replicate`: the file joins the study's data, and from then on every run covers it."""

import filecmp
import shutil
from argparse import Namespace
from pathlib import Path

from heldout.cli.run import reach
from heldout.config import parse_config, read_config
from heldout.engine.glance import sentences
from heldout.engine.plan import replication_files, replication_name
from heldout.engine.survey import check_replication
from heldout.errors import HeldoutError
from heldout.protocol.partition import Assignment, Development
from heldout.study.codec import load
from heldout.study.fingerprints import file_hash
from heldout.study.layout import CONFIG, REPLICATIONS, RESULTS
from heldout.study.lock import lock_study
from heldout.study.publish import provenance, stored

PROTOCOL = {"seed", "data", "partition", "selection", "algorithms", "decision"}


def main(arguments: Namespace) -> None:
    file, name = arguments.file, replication_name(arguments.file)
    lock_study()
    _refuse_unless_frozen()
    config, folder = parse_config(read_config(CONFIG)), stored("partition")
    known = load(folder / "development.npz", Development).table
    check_replication(file, config, known, load(folder / "assignment.npz", Assignment))

    copy = _bring_in(file, name)
    try:
        jobs = reach("publish", arguments.snakemake)
    except HeldoutError:
        if copy:
            copy.unlink()
        raise
    if jobs:
        print(sentences(jobs, "replicate", name))
        print(f"\nDetails: {(RESULTS / 'replications' / f'{name}.json').absolute()}")


def _refuse_unless_frozen() -> None:
    made = provenance()
    then, now = (parse_config(settings) for settings in (made["config"], read_config(CONFIG)))
    files = made["data"] | made["own_code"]
    if then.model_dump(include=PROTOCOL) != now.model_dump(include=PROTOCOL) or any(
        file_hash(Path(name)) != digest for name, digest in files.items()
    ):
        raise HeldoutError(
            "The config or the data have changed since the results were made.",
            "Undo the change to replicate those results, or run `heldout run` first.",
        )


def _bring_in(file: Path, name: str) -> Path | None:
    """The new copy, or None if the study has the file already."""
    for other in map(Path, replication_files()):
        if replication_name(other) == name:
            if filecmp.cmp(file, other, shallow=False):
                return None
            raise HeldoutError(
                f"The study has a different replication named {name!r}, in {other}.",
                "Give the new file another name, or delete that one.",
            )
    REPLICATIONS.mkdir(parents=True, exist_ok=True)
    draft = shutil.copyfile(file, REPLICATIONS / ".draft")
    return draft.replace(REPLICATIONS / file.name)
