"""The list of published jobs, through which the commands read `results/`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heldout.config import parse_config, read_config
from heldout.errors import HeldoutError
from heldout.study.files import read_json
from heldout.study.layout import CONFIG, StudyPaths
from heldout.study.store import PUBLIC, is_whole

FORMAT = 2  # In format 1, a job's name was a single folder's.
INDEX = "store/index.json"


@dataclass(frozen=True)
class Published:
    """A job in the store, with the hashes of the files that it put in `results/`."""

    stage: str
    label: str
    name: str
    public: dict[str, str]


def study_paths() -> StudyPaths:
    """By the config's `name` alone, so that results open whatever else has been changed in it."""
    try:
        return StudyPaths(parse_config({"data": {}, "name": read_config(CONFIG).get("name")}).name)
    except HeldoutError:
        if any(StudyPaths().results.glob(f"*/{INDEX}")):
            raise
        return StudyPaths()


def published(paths: StudyPaths) -> list[Published]:
    try:
        index = read_json(paths.results / INDEX)
        if index["format"] > FORMAT:
            raise HeldoutError(
                f"{paths.results}/ was made by a later heldout (format {index['format']}).",
                "Upgrade heldout.",
            )
        return [Published(**entry) for entry in index["jobs"]]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def stored(stage: str, label: str, paths: StudyPaths) -> Path:
    """The folder of a published job, checked for damage."""
    for entry in published(paths):
        if (entry.stage, entry.label) == (stage, label):
            if is_whole(folder := paths.store / entry.name):
                return folder
            raise HeldoutError(
                f"{folder} is damaged or incomplete.",
                "Restore it with `dvc pull --force`, or recompute it with `heldout run`.",
            )
    raise HeldoutError(
        "This study has no finished results.", "Fetch them with `dvc pull`, or run `heldout run`."
    )


def provenance(paths: StudyPaths) -> dict[str, Any]:
    return dict(read_json(stored("conclude", "", paths) / PUBLIC / "provenance.json"))
