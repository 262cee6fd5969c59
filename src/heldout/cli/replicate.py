"""`heldout replicate`: the file joins the study's data, and from then on every run covers it."""

import filecmp
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from heldout.cli.run import make_table, reach
from heldout.config import parse_config, read_config
from heldout.data.sources import read_other, save_cells
from heldout.engine.console_summary import sentences
from heldout.engine.plan import replication_files, replication_name
from heldout.engine.preflight import check_replication
from heldout.errors import HeldoutError
from heldout.protocol.partition import Assignment, Development
from heldout.study.circumstances import protocol_of
from heldout.study.codec import load
from heldout.study.files import copy_whole
from heldout.study.fingerprints import unchanged
from heldout.study.index import provenance, stored, study_paths
from heldout.study.layout import CONFIG, StudyPaths
from heldout.study.lock import lock_study
from heldout.study.versioning import track_with_dvc


def main(arguments: Namespace) -> None:
    file, name = arguments.file, replication_name(arguments.file)
    make_table()
    lock_study(paths := study_paths())
    _refuse_unless_frozen(paths)
    config, folder = parse_config(read_config(CONFIG)), stored("partition", "", paths)
    known = load(folder / "development.npz", Development).table
    with TemporaryDirectory() as scratch:
        if arguments.labels:
            expected = [*known.schema.target.columns, *(f.name for f in known.schema.features)]
            source = read_other(file, config.data, expected, arguments.labels)
            print(*(f"{note}\n" for note in source.notes), end="")
            save_cells(source, file := Path(scratch, f"{name}.parquet"))
        check_replication(file, config, known, load(folder / "assignment.npz", Assignment))
        copy = _bring_in(file, name, paths)
    try:
        jobs = reach("publish", arguments.snakemake)
    except HeldoutError:
        if copy:
            copy.unlink()
        raise
    if copy and not Path("data.dvc").exists():  # An older study's DVC tracks all of data/.
        print(*(f"{note}\n" for note in track_with_dvc([copy])), end="")
    if jobs:
        print(sentences(jobs, "replicate", name))
        print(f"\nDetails: {(paths.results / 'replications' / f'{name}.json').absolute()}")


def _refuse_unless_frozen(paths: StudyPaths) -> None:
    made = provenance(paths)
    then, now = (protocol_of(parse_config(each)) for each in (made["config"], read_config(CONFIG)))
    if then != now or not unchanged(made["data"] | made["own_code"]):
        raise HeldoutError(
            "The config or the data have changed since the results were made.",
            "Undo the change to replicate those results, or run `heldout run` first.",
        )


def _bring_in(file: Path, name: str, paths: StudyPaths) -> Path | None:
    """The new copy, or None if the study has the file already."""
    for other in map(Path, replication_files(paths)):
        if replication_name(other) == name:
            if filecmp.cmp(file, other, shallow=False):
                return None
            raise HeldoutError(
                f"The study has a different replication named {name!r}, in {other}.",
                "Give the new file another name, or delete that one.",
            )
    copy_whole(file, copy := paths.replications / file.name)
    return copy
