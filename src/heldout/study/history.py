"""Past results, from git's commits and from DVC's experiments, which are git references too."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heldout.study.circumstances import changes, circumstances
from heldout.study.git import git
from heldout.study.layout import StudyPaths


@dataclass(frozen=True)
class Experiment:
    """`changes` is against the experiment before it in the list."""

    commit: str
    date: str
    name: str
    summary: dict[str, Any]
    changes: list[str]


def experiments(paths: StudyPaths) -> list[Experiment]:
    """Oldest first, ending with results that are not yet committed."""
    found: list[Experiment] = []
    before, seen = None, []
    files = [f"./{paths.results}/{name}.json" for name in ("summary", "provenance")]
    for commit, date, name in [*_commits(files), ("", "", "(not committed)")]:
        summary, made = (_read(commit, file) for file in files)
        if not (summary and made) or (not commit and circumstances(made) in seen):
            continue
        now = circumstances(made)
        found.append(Experiment(commit[:7], date, name, summary, changes(before or now, now)))
        before = now
        seen.append(now)
    return found


def _commits(files: list[str]) -> list[tuple[str, str, str]]:
    listed = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps") or ""
    # An experiment is refs/exps/<2 digits>/<38 digits>/<name>; the others are DVC's bookkeeping.
    references = [line.split(" ", 1) for line in listed.splitlines()]
    names = {commit: ref.split("/", 4)[4] for commit, ref in references if ref.count("/") >= 4}
    log = git(
        *("log", "--reverse", "--date-order", "--full-history", "--format=%H %cs %s"),
        *("--branches", "--remotes", "--tags", "HEAD", *names, "--", *files),
    )
    lines = (line.split(" ", 2) for line in (log or "").splitlines())
    return [(commit, date, names.get(commit, subject)) for commit, date, subject in lines]


def _read(commit: str, path: str) -> Any:
    try:
        if commit:
            return json.loads(git("show", f"{commit}:{path}") or "")
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError):
        return None
