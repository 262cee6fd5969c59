"""Copy finished jobs into `results/`, file by file, around whatever else is there."""

import hashlib
import shutil
from dataclasses import asdict
from pathlib import Path

from heldout.study.files import DRAFTS, draft_in, json_bytes, read_json, write_whole
from heldout.study.fingerprints import file_hash
from heldout.study.index import FORMAT, INDEX, Published, published
from heldout.study.jobs import Job
from heldout.study.layout import StudyPaths
from heldout.study.ownership import RECORD, protect_results, read_record
from heldout.study.requirements import pin_libraries
from heldout.study.scaffold import ignore_results
from heldout.study.store import (
    PUBLIC,
    copy_job,
    edited_copy,
    is_whole,
    job_folders,
    public_files,
    recover,
    remove_job,
)

FOLDERS = ("store", "tables", "figures", "plots", "replications")  # dvc.yaml expects each
# Deleted first and written last, so that they stand only beside all the rest of their run.
HEADLINES = ("metrics.json", "report.html", "summary.json")


def is_current(jobs: list[Job], paths: StudyPaths) -> bool:
    entries = published(paths)
    return (
        [entry.name for entry in entries] == [job.name for job in jobs]
        and all((paths.results / folder).is_dir() for folder in FOLDERS)
        and all(file_hash(paths.results / f) == h for e in entries for f, h in e.public.items())
        and all(is_whole(paths.store / entry.name) for entry in entries)
    )


def publish(jobs: list[Job], paths: StudyPaths) -> None:
    """All that needs space comes first, so that a full disk leaves the old results whole."""
    entries = [Published(j.stage, j.label, j.name, public_files(paths.work / j.name)) for j in jobs]
    sources = {name: paths.work / e.name / PUBLIC / name for e in entries for name in e.public}
    protect_results([*sources, INDEX], paths)
    for folder in (paths.results / name for name in ("", *FOLDERS)):
        folder.mkdir(parents=True, exist_ok=True)
        for draft in folder.glob(DRAFTS):
            draft.unlink()
    ignore_results(paths)
    if "provenance.json" in sources:
        pin_libraries(read_json(sources["provenance.json"])["versions"])
    for job in jobs:
        if not is_whole(paths.store / job.name):
            copy_job(paths.work / job.name, paths.store / job.name)
    replaced = {*job_folders(paths.store)} - {paths.store / job.name for job in jobs}
    for folder in replaced:
        recover(str(folder.relative_to(paths.store)), paths)  # A pulled result stays in work/.
    _replace_files(entries, sources, paths)
    for folder in replaced:
        remove_job(folder)


def _replace_files(entries: list[Published], sources: dict[str, Path], paths: StudyPaths) -> None:
    """No file of the new run appears until every outdated one is gone."""
    index = json_bytes({"format": FORMAT, "jobs": [asdict(entry) for entry in entries]})
    new = {name: digest for entry in entries for name, digest in entry.public.items()}
    new[INDEX] = hashlib.sha256(index).hexdigest()
    old = read_record(paths)
    both = old | {name: [*old.get(name, []), digest] for name, digest in new.items()}
    write_whole(paths.results / RECORD, json_bytes(both))

    order = [*sorted({*old, *new} - {*HEADLINES, INDEX}), *HEADLINES]
    found = {name: file_hash(paths.results / name) for name in order}
    # Files that are right already keep their dates, for the rules that read them.
    outdated = [n for n in order if found[n] != new.get(n) or n in HEADLINES]
    written = [INDEX, *(name for name in outdated if name in new), RECORD]
    drafts = {name: draft_in((paths.results / name).parent) for name in written}
    drafts[INDEX].write_bytes(index)
    drafts[RECORD].write_bytes(json_bytes({name: [digest] for name, digest in new.items()}))
    for name in drafts.keys() & sources:
        shutil.copyfile(sources[name], drafts[name])

    for name in filter(found.get, reversed(outdated)):
        path = paths.results / name
        if found[name] in both[name] or edited_copy(path).exists():
            path.unlink()
    for name, draft in drafts.items():
        draft.replace(paths.results / name)
