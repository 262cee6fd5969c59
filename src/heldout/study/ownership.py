"""Which files in `results/` heldout wrote, and so may replace or delete.

A file is heldout's while it has a hash on record for its name. With another hash it is an edited
result, and under a name that is not on record it is the user's.
"""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from heldout.errors import HeldoutError
from heldout.study.files import copy_whole, read_json
from heldout.study.fingerprints import file_hash
from heldout.study.git import git
from heldout.study.index import INDEX, published
from heldout.study.layout import StudyPaths
from heldout.study.store import job_folders, keep_edited, public_files

RECORD = ".heldout.json"  # Beside the store, so that it outlives `rm -r results/store`.
IN_GIT = ("provenance.json", "summary.json", "metrics.json", "plots/scores.csv")
MOST_LISTED = 10

Record = dict[str, list[str | None]]


def read_record(paths: StudyPaths) -> Record:
    """The hashes that each of heldout's names may have."""
    record: Record = defaultdict(list)
    with suppress(OSError, ValueError):
        record.update(read_json(paths.results / RECORD))
    for entry in published(paths):
        for name, digest in entry.public.items():
            record[name].append(digest)
    if published(paths):
        record[INDEX].append(file_hash(paths.results / INDEX))
    if not record:  # Results of format 1, without their store.
        for folder in job_folders(paths.work):
            for name, digest in public_files(folder).items():
                if file_hash(paths.results / name) == digest:
                    record[name].append(digest)
    if _came_from_elsewhere(paths.results / "provenance.json", record):
        for name in IN_GIT:
            unedited = git("status", "--porcelain", "--ignored", name, folder=paths.results) == ""
            record[name].append(file_hash(paths.results / name) if unedited else None)
    return {name: list(dict.fromkeys(hashes)) for name, hashes in record.items()}


def _came_from_elsewhere(provenance: Path, record: Record) -> bool:
    """A clone or a checkout brings the small results without the store that lists them."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        known = file_hash(provenance) in record.get(provenance.name, [])
        return not known and "heldout" in read_json(provenance)["versions"]
    return False


def check_results(names: Iterable[str], paths: StudyPaths) -> None:
    """Raise if something of the user's is where one of these files (or glob patterns) goes."""
    record, taken = read_record(paths), set()
    for pattern in names:
        path = paths.results / pattern
        taken |= {p for p in path.parents if os.path.lexists(p) and not p.is_dir()}
        found = path.parent.glob(path.name) if "*" in pattern else [path]
        for file in filter(os.path.lexists, found):
            hashes = record.get(file.relative_to(paths.results).as_posix(), [])
            plain = file.is_file() and not file.is_symlink()
            # DVC can be set to leave symbolic links in place of heldout's files.
            ours = bool(hashes) if plain else file.is_file() and file_hash(file) in hashes
            if not ours and not ("*" in pattern and ".edited-" in file.name):
                taken.add(file)
    if taken:
        listed = ", ".join(sorted(map(str, taken))[:MOST_LISTED])
        more = f" and {len(taken) - MOST_LISTED} more" if len(taken) > MOST_LISTED else ""
        raise HeldoutError(
            f"The results would overwrite {listed}{more}, which heldout has no record of writing.",
            "Move or rename what is yours, or set `name: NAME` in the config to write to "
            "results/NAME/. Results of an earlier run can be deleted.",
        )


def protect_results(names: Iterable[str], paths: StudyPaths) -> None:
    """Make it safe, and possible, for heldout or Snakemake to replace these files."""
    names, record = list(names), read_record(paths)
    check_results(names, paths)
    for name in names:
        if (path := paths.results / name).exists() and file_hash(path) not in record[name]:
            keep_edited(path)
    # Snakemake refuses to replace a read-only file, as a hard link into DVC's cache is.
    for path in filter(Path.is_file, (paths.results / name for name in record)):
        if (was := path.stat()).st_nlink > 1 and not was.st_mode & stat.S_IWUSR:
            copy_whole(path, path)
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
