"""Put a new study under git and DVC, or into the repository that it lies in."""

import logging
from pathlib import Path

from heldout.study.files import files_under
from heldout.study.git import git
from heldout.study.layout import CONFIG, DATA
from heldout.study.scaffold import PINS, skeleton


def start_versioning(data: list[Path], commit: bool) -> list[str]:
    """Gives notes on what is left for the user to do."""
    top = git("rev-parse", "--show-toplevel")
    # A folder that its repository ignores needs one of its own.
    if top is None or git("check-ignore", "--quiet", "dvc.yaml") is not None:
        if git("init", "--quiet") is None:
            return ["git was not found, so the study has no history. It runs all the same."]
        top = "."
    notes = _track_with_dvc(data, subdir=not Path(top).samefile("."))
    if not commit:
        return notes
    if git("rev-parse", "--verify", "--quiet", "HEAD") is None and Path(top).samefile("."):
        made: list[Path | str] = [
            *skeleton(),
            CONFIG,
            PINS,
            ".gitignore",
            ".dvc",
            ".dvcignore",
            "data.dvc",
        ]
        made += [*(f"{file}.dvc" for file in data), DATA / ".gitignore"]
        paths = [str(path) for path in made if Path(path).exists()]
        git("add", "--", *paths)
        if git("commit", "--quiet", "--message", "Start the study", "--", *paths) is not None:
            return notes
    return [*notes, "Commit the new files with git before your first `dvc exp run`."]


def _track_with_dvc(data: list[Path], subdir: bool) -> list[str]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)
    try:
        # A DVC project further up is the user's own, with their remote and their settings.
        try:
            repo = Repo()
        except DvcException:
            repo = Repo.init(subdir=subdir)
            with repo.config.edit() as settings:
                settings["core"].update(analytics=False, check_update=False)
        # The whole folder, where it is ours, so that files added later are versioned too.
        whole = {*files_under(DATA)} == {f.name for f in data} or Path("data.dvc").exists()
        with repo, repo.scm_context(quiet=True):
            repo.add([str(path) for path in ([DATA] if whole else data)])
    except DvcException as error:
        return [f"DVC does not track the data: {error}"]
    return []
