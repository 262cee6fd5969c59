"""Put a new study under git and DVC, or into the repository that it lies in."""

import logging
import shlex
from pathlib import Path

from heldout.study.files import files_under, write_whole
from heldout.study.git import git
from heldout.study.layout import CONFIG, DATA, StudyPaths
from heldout.study.requirements import PINS
from heldout.study.scaffold import skeleton

ONLY_POINTERS = """\
# Data stay out of git. Version each new file with `dvc add` or `dvc import-url`.
*
!*/
!*.dvc
!.gitignore
"""


def start_versioning(data: list[Path], commit: bool) -> list[str]:
    """Gives notes on what is left for the user to do."""
    if {*files_under(DATA)} <= {file.name for file in data}:
        write_whole(DATA / ".gitignore", ONLY_POINTERS.encode())
    top = git("rev-parse", "--show-toplevel")
    # A folder that its repository ignores needs one of its own.
    if top is None or git("check-ignore", "--quiet", "dvc.yaml") is not None:
        if git("init", "--quiet") is None:
            return ["git was not found, so the study has no history. It runs all the same."]
        top = "."
    notes = track_with_dvc(data, subdir=not Path(top).samefile("."))
    if not commit:
        return notes
    if git("rev-parse", "--verify", "--quiet", "HEAD") is None and Path(top).samefile("."):
        made = [*skeleton(), CONFIG, PINS, StudyPaths().rows, DATA / ".gitignore"]
        made += map(Path, [".gitignore", ".dvc", ".dvcignore", *(f"{file}.dvc" for file in data)])
        paths = [str(path) for path in made if Path(path).exists()]
        git("--literal-pathspecs", "add", "--", *paths)
        committing = ("--literal-pathspecs", "commit", "--quiet", "--message", "Start the study")
        if git(*committing, "--", *paths) is not None:
            return notes
    return [*notes, "Commit the new files with git before your first `dvc exp run`."]


def track_with_dvc(data: list[Path], subdir: bool | None = None) -> list[str]:
    """Outside a DVC project, `subdir` says how to start one; with None, nothing is done."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)
    try:
        # A DVC project further up is the user's own, with their remote and their settings.
        try:
            repo = Repo()
        except DvcException:
            if subdir is None:
                return []
            repo = Repo.init(subdir=subdir)
            with repo.config.edit() as settings:
                settings["core"].update(analytics=False, check_update=False)
        if {*"{}"} & {*str(Path.cwd())}:  # DVC uses its cache's path as a format string.
            later = shlex.join(["dvc", "add", *map(str, data)])
            return [f"DVC fails in a path with braces. Move the study, then run: {later}"]
        # File by file: DVC can import nothing into a folder that it tracks as a whole.
        with repo, repo.scm_context(quiet=True):
            for path in data:
                # `dvc add` would replace a user's link with a copy, or their import's record.
                if not (path.is_symlink() or Path(f"{path}.dvc").exists()):
                    repo.add(str(path))
    except DvcException as error:
        return [f"DVC does not track the data: {error}"]
    return []
