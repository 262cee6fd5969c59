"""A job's folder is trusted only while it matches its manifest, which lists what heldout wrote."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import glob
from pathlib import Path

from heldout.study.files import DRAFTS, copy_whole, draft_in, files_under, json_bytes, read_json
from heldout.study.fingerprints import file_hash
from heldout.study.layout import StudyPaths

MANIFEST = "manifest.json"
PUBLIC = "public"  # The part of a job's folder that is mirrored into results/.


@contextmanager
def producing(folder: Path, paths: StudyPaths) -> Iterator[Path]:
    with scratch_folder(paths) as draft:
        yield draft
        hashes = {name: file_hash(draft / name) for name in files_under(draft)}
        (draft / MANIFEST).write_bytes(json_bytes(hashes))
        _install(draft, folder)


@contextmanager
def scratch_folder(paths: StudyPaths) -> Iterator[Path]:
    """Inside the study, where the nodes of a cluster see it too."""
    draft = draft_in(paths.work)
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_drafts(paths: StudyPaths) -> None:
    """Remove what killed runs left. The caller holds the study's lock."""
    for draft in paths.work.glob(DRAFTS):
        shutil.rmtree(draft, ignore_errors=True)


def _install(draft: Path, folder: Path) -> None:
    remove_job(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        draft.rename(folder)
        return
    for name in [*manifest(draft), MANIFEST]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)


def manifest(folder: Path) -> dict[str, str]:
    """Each file's hash; empty where there is no manifest of heldout's."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        hashes: dict[str, str] = read_json(folder / MANIFEST)
        inside = not any(Path(name).is_absolute() or ".." in Path(name).parts for name in hashes)
        if inside and all(re.fullmatch("[0-9a-f]{64}", digest) for digest in hashes.values()):
            return hashes
    return {}


def public_files(folder: Path) -> dict[str, str]:
    hashes = manifest(folder).items()
    return {f.partition("/")[2]: digest for f, digest in hashes if f.startswith(f"{PUBLIC}/")}


def is_whole(folder: Path) -> bool:
    hashes = manifest(folder)
    return bool(hashes) and all(file_hash(folder / name) == h for name, h in hashes.items())


def job_folders(top: Path) -> list[Path]:
    """Those under `work` or `store`. Each one's name ends in its key."""
    key = "[0-9a-f]" * 16
    places = (f"*-{key}", f"*/{key}", f"*/*/{key}")
    # Unlike Path.glob, this skips the drafts of running jobs, which may vanish meanwhile.
    found = (top / name for place in places for name in glob(place, root_dir=top))  # noqa: PTH207
    return sorted(filter(manifest, found))


def recover(name: str, paths: StudyPaths) -> bool:
    """Whether the job is finished, after taking it back from `results/` if need be."""
    folder = paths.work / name
    if is_whole(folder):
        return True
    if not is_whole(paths.store / name):
        remove_job(folder)
        return False
    with scratch_folder(paths) as draft:
        copy_job(paths.store / name, draft)
        _install(draft, folder)
    return True


def copy_job(source: Path, destination: Path) -> None:
    """The manifest goes first, so that it also lists what an interrupted copy leaves."""
    remove_job(destination)
    for name in [MANIFEST, *manifest(source)]:
        copy_whole(source / name, destination / name)


def remove_job(folder: Path) -> None:
    """Delete what the manifest lists, and then the folders that this leaves empty."""
    for draft in [*folder.rglob(DRAFTS)]:
        draft.unlink()
    if not (names := manifest(folder)):
        return
    for name, digest in public_files(folder).items():
        if file_hash(folder / PUBLIC / name) not in (digest, None):
            keep_edited(folder / PUBLIC / name)
    for path in [folder / name for name in [*names, MANIFEST]]:
        path.unlink(missing_ok=True)
        for parent in path.relative_to(folder).parents:
            with suppress(OSError):
                (folder / parent).rmdir()


def edited_copy(path: Path) -> Path:
    """The name, which heldout never replaces, for keeping a result that someone changed."""
    return path.with_stem(f"{path.stem}.edited-{file_hash(path)!s:.8}")


def keep_edited(path: Path) -> None:
    if not (copy := edited_copy(path)).exists():
        copy_whole(path, copy)
        print(f"{path} was edited. Your version is kept as {copy}.", file=sys.stderr)
