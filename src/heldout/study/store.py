"""A job's folder appears whole or not at all, and is trusted only while it matches its manifest."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from heldout.study.files import files_under, json_bytes, link_tree, read_json
from heldout.study.fingerprints import file_hash
from heldout.study.layout import UNFINISHED, UNNAMED, StudyPaths

MANIFEST = "manifest.json"
PUBLIC = "public"  # The part of a job's folder that is mirrored into results/.


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    draft = UNFINISHED / token_hex(8)
    UNFINISHED.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def producing(folder: Path, paths: StudyPaths = UNNAMED) -> Iterator[Path]:
    with _draft_of(folder) as draft:
        draft.mkdir()
        yield draft
        hashes = {name: file_hash(draft / name) for name in files_under(draft)}
        (draft / MANIFEST).write_bytes(json_bytes(hashes))


def manifest(folder: Path) -> dict[str, str]:
    return dict(read_json(folder / MANIFEST))


def is_whole(folder: Path) -> bool:
    try:
        hashes = manifest(folder)
    except (OSError, ValueError, TypeError):
        return False
    return bool(hashes) and all(file_hash(folder / name) == h for name, h in hashes.items())


def recover(name: str, paths: StudyPaths = UNNAMED) -> bool:
    """Whether the job is finished, after taking it back from `results/` if need be."""
    folder = paths.work / name
    if is_whole(folder):
        return True
    if not is_whole(paths.store / name):
        shutil.rmtree(folder, ignore_errors=True)
        return False
    with _draft_of(folder) as draft:
        link_tree(paths.store / name, draft)
    return True
