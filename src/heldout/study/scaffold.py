"""The files of a new study. Nothing of the user's is overwritten."""

import filecmp
import os
from pathlib import Path

from heldout.errors import HeldoutError
from heldout.study.config_text import is_provisional
from heldout.study.files import copy_whole, files_under, write_whole
from heldout.study.git import git
from heldout.study.layout import CONFIG, SKELETON, StudyPaths
from heldout.study.requirements import write_pins

KEPT_FROM_GIT = (
    "store", "tables", "figures", "replications", "report.html", "report.edited-*",
    "model.joblib", "model.edited-*", ".heldout.json",
)  # fmt: skip
REASON = "# heldout: rows, predictions and models go to DVC, never into git\n"
IGNORED = "# heldout: work in progress\n/work/\n/.snakemake/\n__pycache__/\n" + REASON
IGNORED += "".join(f"/results/{name}\n" for name in KEPT_FROM_GIT)


def skeleton() -> dict[Path, Path]:
    """Where each shared file goes, and where it comes from."""
    profiles = [f"profiles/{name}" for name in files_under(SKELETON / "profiles")]
    return {Path(name): SKELETON / name for name in ("Snakefile", "dvc.yaml", *profiles)}


def _wanted(study: Path) -> dict[Path, Path]:
    """A folder with a Snakefile is a workflow already, and keeps its own version of each file."""
    if not (study / "Snakefile").is_file():
        return skeleton()
    return {name: file for name, file in skeleton().items() if not os.path.lexists(study / name)}


def refuse_to_overwrite(study: Path, data: dict[Path, Path]) -> None:
    for file in data.values():
        if not file.is_file():
            raise HeldoutError(f"There is no file {file}.", "Check the path.")
    if (study / "workflow/Snakefile").is_file() and not (study / "Snakefile").exists():
        raise HeldoutError(
            f"A Snakefile in {study} would hide workflow/Snakefile from Snakemake.",
            'Name a new folder, or first write a Snakefile with `include: "workflow/Snakefile"`.',
        )
    taken = [
        name
        for name, source in (_wanted(study) | data).items()
        if os.path.lexists(path := study / name)
        and not (path.is_file() and filecmp.cmp(path, source, shallow=False))
    ]
    if os.path.lexists(path := study / CONFIG) and not (path.is_file() and is_provisional(path)):
        taken.insert(0, CONFIG)
    if taken:
        raise HeldoutError(
            f"{study} already has {', '.join(map(str, taken))}, which `init` never overwrites.",
            "Name a new folder; one inside an existing repository is fine.",
        )


def copy_missing(files: dict[Path, Path], study: Path = Path()) -> None:
    for name, source in files.items():
        if not (study / name).exists():
            copy_whole(source, study / name)


def lay_out(data: dict[Path, Path]) -> None:
    copy_missing(_wanted(Path()) | data)
    with Path(".gitignore").open("a+b") as file:
        file.seek(0)
        if IGNORED.encode() not in (before := file.read()):
            file.write(b"\n" * bool(before) + IGNORED.encode())
    write_pins()


def ignore_results(paths: StudyPaths) -> None:
    """Keep rows and models out of git where `init` has not: in a named or an older study."""
    file = paths.results / ".gitignore"
    model = str(paths.results / "model.joblib")
    if git("rev-parse") is None or git("check-ignore", "--no-index", model) is not None:
        return
    if not os.path.lexists(file):
        write_whole(file, (REASON + "".join(f"/{name}\n" for name in KEPT_FROM_GIT)).encode())
