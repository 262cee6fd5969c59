"""The jobs of a study, as far as its config, data and code decide them."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from heldout.study.files import copy_whole, read_json, write_whole
from heldout.study.fingerprints import code_fingerprint, file_hash, fingerprint, unchanged
from heldout.study.jobs import Job
from heldout.study.layout import StudyPaths
from heldout.study.ledger import rows_files
from heldout.study.own_code import installed_packages
from heldout.study.reads import changed_reads

JOB_LISTS = ("study", "simulation", "exploration")


class PendingRows(NamedTuple):
    """The new rows `file`, which only a real run copies to its `places`.

    `before` has the hashes of the rows files from which it was made.
    """

    file: str
    places: list[str]
    before: dict[str, str | None]

    def record(self) -> None:
        for place in map(Path, self.places):
            if file_hash(place) != file_hash(Path(self.file)):
                copy_whole(Path(self.file), place)

    def holds(self, paths: StudyPaths) -> bool:
        now, recorded = rows_hashes(paths), dict.fromkeys(self.places, file_hash(Path(self.file)))
        others = {name: digest for name, digest in self.before.items() if name in now}
        return now in (self.before, others | recorded)


def rows_hashes(paths: StudyPaths) -> dict[str, str | None]:
    return {os.path.relpath(path): file_hash(path) for path in rows_files(paths)}


@dataclass(frozen=True)
class Plan:
    """`sources` holds the hash of every file of the user's that the plan rests on.

    `study` runs from `collect` to `bootstrap` and the analyses, in an order that could run.
    `exploration` ends with `select`. `outcome` is the inputs, and `about` the settings, that the
    closing jobs share. `results` has the names that each goal writes.
    """

    sources: dict[str, str | None]
    study: list[Job]
    simulation: list[Job]
    exploration: list[Job]
    simulation_requested: bool
    replications: list[str]
    models: dict[str, str]
    outcome: dict[str, list[str]]
    about: dict[str, Any]
    rows: PendingRows
    results: dict[str, list[str]]

    def first(self, stage: str) -> Job:
        return next(job for job in self.study if job.stage == stage)

    def save(self, path: Path) -> None:
        write_whole(path, json.dumps(self, default=vars).encode())


def saved_plan(settings: dict[str, Any], paths: StudyPaths) -> Plan | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        plain = read_json(plan_path(settings, paths))
        plain["rows"] = PendingRows(*plain["rows"])
        plan = Plan(**plain | {name: [Job(**job) for job in plain[name]] for name in JOB_LISTS})
        return plan if unchanged(plan.sources) and plan.rows.holds(paths) else None
    return None


def plan_path(settings: dict[str, Any], paths: StudyPaths) -> Path:
    # As text, since the order of a grid's parameters is the order of its settings.
    files, code = replication_files(paths), [code_fingerprint(), installed_packages()]
    return (
        paths.specs / f"plan-{fingerprint(repr(settings), files, code, changed_reads(paths))}.json"
    )


def replication_files(paths: StudyPaths) -> list[str]:
    found = paths.replications.glob("[!.]*")
    return sorted(str(path) for path in found if path.suffix != ".dvc" and not path.is_dir())


def replication_name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem
