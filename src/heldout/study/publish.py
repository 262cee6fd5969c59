"""Copy finished jobs into `results/`, file by file, around whatever else is there."""

from dataclasses import asdict

from heldout.study.files import DRAFTS, copy_whole, json_bytes, read_json, write_whole
from heldout.study.fingerprints import file_hash
from heldout.study.index import FORMAT, INDEX, Published, provenance, published, stored
from heldout.study.jobs import Job
from heldout.study.layout import UNNAMED, StudyPaths
from heldout.study.ownership import protect_results, read_record, write_record
from heldout.study.requirements import pin_libraries
from heldout.study.scaffold import ignore_results
from heldout.study.store import (
    PUBLIC,
    copy_job,
    is_whole,
    job_folders,
    public_files,
    recover,
    remove_job,
)

__all__ = [
    "is_current",
    "mend_results",
    "provenance",
    "publish",
    "published",
    "stored",
]  # TEMPORARY

FOLDERS = ("store", "tables", "figures", "plots", "replications")  # dvc.yaml expects each
# Deleted first and written last, so that they stand only beside all the rest of their run.
HEADLINES = ("metrics.json", "report.html", "summary.json")


def is_current(jobs: list[Job], paths: StudyPaths = UNNAMED) -> bool:
    entries = published(paths)
    return (
        [entry.name for entry in entries] == [job.name for job in jobs]
        and all((paths.results / folder).is_dir() for folder in FOLDERS)
        and all(file_hash(paths.results / f) == h for e in entries for f, h in e.public.items())
        and all(is_whole(paths.store / entry.name) for entry in entries)
    )


def publish(jobs: list[Job], paths: StudyPaths = UNNAMED) -> None:
    """No file of the new run is written until every outdated one is gone."""
    entries = [Published(j.stage, j.label, j.name, public_files(paths.work / j.name)) for j in jobs]
    index = json_bytes({"format": FORMAT, "jobs": [asdict(entry) for entry in entries]})
    hashes = {name: digest for entry in entries for name, digest in entry.public.items()}
    sources = {name: paths.work / e.name / PUBLIC / name for e in entries for name in e.public}
    protect_results([*hashes, INDEX], paths)
    old = read_record(paths)
    old.pop(INDEX, None)
    write_record(old | {name: [*old.get(name, []), h] for name, h in hashes.items()}, paths)
    for folder in (paths.results / name for name in ("", *FOLDERS)):
        folder.mkdir(exist_ok=True)
        for draft in folder.glob(DRAFTS):
            draft.unlink()
    for job in jobs:
        if not is_whole(paths.store / job.name):
            copy_job(paths.work / job.name, paths.store / job.name)

    order = [*sorted({*old, *hashes} - {*HEADLINES}), *HEADLINES]
    found = {name: file_hash(paths.results / name) for name in order}
    changed = any(found[name] != hashes.get(name) for name in order)
    # Other files that are right already keep their dates, for the rules that read them.
    outdated = [n for n in order if found[n] != hashes.get(n) or (changed and n in HEADLINES)]
    for name in reversed(outdated):
        if found[name] and (name in hashes or found[name] in old.get(name, [])):
            (paths.results / name).unlink()
    write_whole(paths.results / INDEX, index)
    for name in filter(sources.__contains__, outdated):
        copy_whole(sources[name], paths.results / name)
    written = hashes | {INDEX: file_hash(paths.results / INDEX)}
    write_record({name: [digest] for name, digest in written.items()}, paths)

    for folder in {*job_folders(paths.store)} - {paths.store / job.name for job in jobs}:
        recover(str(folder.relative_to(paths.store)), paths)  # A pulled result is kept in work/.
        remove_job(folder)
    ignore_results(paths)
    if "provenance.json" in sources:
        pin_libraries(read_json(sources["provenance.json"])["versions"])


def mend_results() -> None:  # TEMPORARY
    pass
