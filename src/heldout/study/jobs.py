"""A job: one run of one rule, frozen so that later edits to the study cannot reach it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from heldout.study.files import read_json, write_whole
from heldout.study.fingerprints import code_fingerprint, fingerprint
from heldout.study.layout import LOGS, SPECS, WORK

BASE_MEGABYTES = 1000  # Python, the libraries and, on a cluster, Snakemake itself


@dataclass(frozen=True)
class Job:
    """`key` fingerprints all that the outputs depend on.

    `label` tells apart the jobs of a stage. `sources` are the user's files that the job reads,
    with the hashes that they had when it was planned. `context` is about this checkout, and is
    no part of the key.
    """

    stage: str
    label: str
    key: str
    code: str
    settings: dict[str, Any]
    inputs: dict[str, list[str]]
    sources: dict[str, str | None] = field(default_factory=dict)
    megabytes: int = BASE_MEGABYTES
    priority: float = 0
    context: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.stage}-{self.key}"

    @property
    def title(self) -> str:
        return f"{self.stage} {self.label}".strip()

    @property
    def folder(self) -> Path:
        return WORK / self.name

    @property
    def log(self) -> Path:
        return LOGS / f"{self.name}.log"

    def output(self, name: str) -> list[str]:
        return [str(self.folder / name)]

    def freeze(self) -> None:
        write_whole(SPECS / f"{self.key}.json", json.dumps(vars(self)).encode())


def frozen_job(key: str) -> Job:
    return Job(**read_json(SPECS / f"{key}.json"))


def new_job(
    stage: str,
    label: str,
    settings: dict[str, Any],
    inputs: dict[str, list[str]],
    basis: Any = None,
    **more: Any,
) -> Job:
    """`basis` is what the job depends on besides its settings and code; its inputs by default."""
    code = code_fingerprint()
    key = fingerprint(stage, code, settings, basis or inputs, more.get("sources", {}))
    return Job(stage, label, key, code, settings, inputs, **more)


def outputs(jobs: list[Job], name: str) -> list[str]:
    return [path for job in jobs for path in job.output(name)]


def shelve(text: str) -> str:
    """Freeze a large setting once for all the jobs that share it, and give its name."""
    name = fingerprint(text)
    write_whole(SPECS / f"{name}.json", text.encode())
    return name


def shelved(name: str) -> Any:
    return read_json(SPECS / f"{name}.json")
