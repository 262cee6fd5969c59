"""The record of every look at test rows.

Each look is one small file that is never changed. It is kept twice: in `ledger/`, which travels
with commits and clones, and in git's own folder, which no checkout rolls back and which
temporary experiments share. The ledger is the union of the two.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from secrets import token_hex
from typing import Any

from heldout.errors import HeldoutError
from heldout.study.files import json_bytes, read_json, write_whole
from heldout.study.git import git
from heldout.study.layout import StudyPaths

FORMAT = 2
ENTRIES = f"{'[0-9a-f]' * 16}-{'[0-9a-f]' * 6}.json"


@dataclass(frozen=True)
class Look:
    """`id` stands for what was scored; looks that share one of their `marks` saw the same data.

    `job` is the key of the evaluation that first made it. `same_as` is its id in format 1.
    """

    id: str
    date: str
    commit: str
    job: str
    seed: int
    chosen: str
    settings: dict[str, Any]
    test_rows: int
    marks: list[str]
    format: int = FORMAT
    same_as: str = ""


def ledger_folders() -> list[Path]:
    shared = shared_folder()
    return [*([shared / "ledger"] if shared else []), StudyPaths().ledger]


def shared_folder() -> Path | None:
    """This study's place in git's own folder."""
    # DVC runs temporary and queued experiments in a copy of the repository, inside .dvc/.
    home = next((p.parent for p in reversed(Path.cwd().parents) if p.name == ".dvc"), Path.cwd())
    common, study = (
        git("rev-parse", "--git-common-dir", folder=home),
        git("rev-parse", "--show-prefix"),
    )
    return (
        None if common is None or study is None else (home / common / "heldout" / study).resolve()
    )


def shared_rows_folder(paths: StudyPaths) -> Path | None:
    shared = shared_folder()
    return shared and shared / paths.rows.name


def rows_files(paths: StudyPaths) -> list[Path]:
    """The rows file and its copies. A study that has just been named inherits the unnamed one."""
    shared = shared_rows_folder(paths)
    copies = sorted(shared.glob("*.lock")) if shared else []
    inherited = [StudyPaths().rows] if paths.name and not paths.rows.exists() else []
    return [paths.rows, *copies, *inherited]


def read_looks(folders: list[Path]) -> list[Look]:
    """Oldest first; a look that was made twice keeps its first date."""
    copies = [look for folder in folders for look in _read(folder)]
    earlier = {look.id: look.same_as for look in copies if look.same_as}
    first: dict[str, Look] = {}
    for look in sorted(copies, key=lambda look: (look.date, look.id, look.job)):
        kept = first.setdefault(name := earlier.get(look.id, look.id), look)
        if look.same_as == kept.id:
            first[name] = replace(look, date=kept.date, commit=kept.commit)
    return list(first.values())


def record(looks: list[Look], folders: list[Path]) -> None:
    """Write each look wherever it is lacking."""
    for folder in folders:
        known = {look.id for look in _read(folder)}
        for look in looks:
            if look.id not in known:
                # A name of its own, or git would refuse to check out or merge another copy.
                path = folder / f"{look.id}-{token_hex(3)}.json"
                write_whole(path, json_bytes(asdict(look)))


def on_same_data(looks: list[Look], marks: list[str]) -> list[Look]:
    """Data that changed by small steps are still the same data, so the likeness is followed."""
    known = set(marks)
    while more := {m for look in looks if known & {*look.marks} for m in look.marks} - known:
        known |= more
    return [look for look in looks if known & {*look.marks}]


def _read(folder: Path) -> list[Look]:
    return [_read_look(path) for path in sorted(folder.glob(ENTRIES))]


def _read_look(path: Path) -> Look:
    try:
        content = read_json(path)
        if content["format"] > FORMAT:
            raise HeldoutError(f"{path} was written by a later heldout.", "Upgrade heldout.")
        return Look(**content)
    except (ValueError, TypeError, KeyError):
        raise HeldoutError(
            f"The ledger entry {path} is damaged.",
            "Restore it from git, or delete it: the next run copies it back from its twin.",
        ) from None
