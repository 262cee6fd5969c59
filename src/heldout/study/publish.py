"""Mirror finished jobs into `results/`, all at once, and read back what is there."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from heldout.errors import HeldoutError
from heldout.study.files import files_under, json_bytes, link_tree, read_json
from heldout.study.fingerprints import file_hash
from heldout.study.jobs import Job
from heldout.study.layout import RESULTS, STORE
from heldout.study.store import MANIFEST, PUBLIC, is_whole, manifest, recover

FORMAT = 1
INDEX = STORE / "index.json"
FOLDERS = ("store", "tables", "figures", "plots", "replications")  # dvc.yaml expects each
FILES = ("report.html", "summary.json", "metrics.json", "provenance.json")


@dataclass(frozen=True)
class Published:
    """A job in `results/store/`, with the hashes of the files that it put in `results/`."""

    stage: str
    label: str
    name: str
    public: dict[str, str]

    @property
    def folder(self) -> Path:
        return STORE / self.name


def published() -> list[Published]:
    try:
        index = read_json(INDEX)
    except (OSError, ValueError):
        return []
    if index["format"] > FORMAT:
        raise HeldoutError(
            f"{RESULTS}/ was made by a later heldout (format {index['format']}).",
            "Upgrade heldout.",
        )
    return [Published(**entry) for entry in index["jobs"]]


def stored(stage: str, label: str = "") -> Path:
    """The folder of a published job, checked for damage."""
    for entry in published():
        if (entry.stage, entry.label) == (stage, label):
            if is_whole(entry.folder):
                return entry.folder
            raise HeldoutError(
                f"{entry.folder} is damaged or incomplete.",
                "Restore it with `dvc pull --force`, or recompute it with `heldout run`.",
            )
    raise HeldoutError(
        "This study has no finished results.", "Fetch them with `dvc pull`, or run `heldout run`."
    )


def provenance() -> dict[str, Any]:
    return dict(read_json(stored("conclude") / PUBLIC / "provenance.json"))


def is_current(jobs: list[Job]) -> bool:
    entries = published()
    return (
        [entry.name for entry in entries] == [job.name for job in jobs]
        and all((RESULTS / folder).is_dir() for folder in FOLDERS)
        and all(file_hash(RESULTS / f) == h for e in entries for f, h in e.public.items())
        and all(_same_or_whole(job) for job in jobs)
    )


def _same_or_whole(job: Job) -> bool:
    """The copy in `work/` was checked already, so a hard link to it need not be read again."""
    copy = STORE / job.name
    names = [MANIFEST, *manifest(job.folder)]
    linked = all((copy / n).exists() and (copy / n).samefile(job.folder / n) for n in names)
    return linked or is_whole(copy)


def publish(jobs: list[Job]) -> None:
    if is_current(jobs):
        return
    results, new, old = _places()
    shutil.rmtree(new, ignore_errors=True)
    try:
        _assemble(jobs, new)
        if results.exists():
            results.rename(old)
        new.rename(results)
    finally:
        mend_results()


def mend_results() -> None:
    """Undo or finish a swap that was cut short."""
    results, new, old = _places()
    if old.exists() and not results.exists():
        old.rename(results)
    shutil.rmtree(new, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def _places() -> tuple[Path, Path, Path]:
    results = RESULTS.resolve()
    return results, results.with_name(".results-new"), results.with_name(".results-old")


def _assemble(jobs: list[Job], new: Path) -> None:
    for folder in FOLDERS:
        (new / folder).mkdir(parents=True)
    for name in _users_files():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(RESULTS / name, new / name)
    for entry in published():
        if not any(job.name == entry.name for job in jobs):
            recover(entry.name)  # What is replaced stays in work/, even if it came from a pull.
    entries = []
    for job in jobs:
        link_tree(job.folder, new / "store" / job.name)
        hashes = manifest(job.folder).items()
        public = {f.partition("/")[2]: h for f, h in hashes if f.startswith(f"{PUBLIC}/")}
        if public:
            # Real copies, so that editing a result cannot reach the stored one.
            shutil.copytree(job.folder / PUBLIC, new, dirs_exist_ok=True)
        entries.append(asdict(Published(job.stage, job.label, job.name, public)))
    (new / INDEX.relative_to(RESULTS)).write_bytes(json_bytes({"format": FORMAT, "jobs": entries}))


def _users_files() -> list[str]:
    """Files that someone else put in `results/`. Without an index, our folders count as ours."""
    ours = {name for entry in published() for name in entry.public}
    closed = ("store", *FILES) if ours else (*FOLDERS, *FILES)
    return [f for f in files_under(RESULTS) if f not in ours and f.split("/")[0] not in closed]
