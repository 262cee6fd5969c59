"""A job: one run of one rule, frozen so that later edits to the study cannot reach it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from heldout.study.files import read_json, write_whole
from heldout.study.fingerprints import code_fingerprint, fingerprint
from heldout.study.layout import StudyPaths

BASE_MEGABYTES = 1000  # Python, the libraries and, on a cluster, Snakemake itself
CONTENT_DIGITS = 12  # Of a key's 16; the rest stand for the paths of the inputs.


@dataclass(frozen=True)
class Job:
    """`key` fingerprints all that the outputs depend on.

    `label` tells apart the jobs of a stage, and `subject` is the algorithm or analysis in the
    job's path. `sources` are the user's files that the job reads, with the hashes that they had
    when it was planned. `context` is about this checkout and attempt, and is no part of the key.
    """

    stage: str
    label: str
    key: str
    code: str
    settings: dict[str, Any]
    inputs: dict[str, list[str]]
    study: str | None
    subject: str = ""
    sources: dict[str, str | None] = field(default_factory=dict)
    megabytes: int = BASE_MEGABYTES
    priority: float = 0
    context: dict[str, Any] = field(default_factory=dict)

    @property
    def paths(self) -> StudyPaths:
        return StudyPaths(self.study)

    @property
    def name(self) -> str:
        subject = re.sub(r"[^A-Za-z0-9_]", "_", self.subject)[:60]
        return "/".join(filter(None, [self.stage, subject, self.key]))

    @property
    def content(self) -> str:
        """Jobs that share it have the same outputs, wherever they read their inputs."""
        return self.key[:CONTENT_DIGITS]

    @property
    def title(self) -> str:
        return f"{self.stage} {self.label}".strip()

    @property
    def folder(self) -> Path:
        return self.paths.work / self.name

    @property
    def log(self) -> Path:
        return self.paths.logs / f"{self.name.replace('/', '-')}.log"

    @property
    def running(self) -> Path:
        """Names the algorithm whose code is running, in case that ends the process."""
        return self.log.with_suffix(".running")

    def output(self, name: str) -> list[str]:
        return [str(self.folder / name)]

    def freeze(self) -> None:
        write_whole(self.paths.specs / f"{self.key}.json", json.dumps(vars(self)).encode())


def frozen_job(key: str, paths: StudyPaths) -> Job:
    return Job(**read_spec(key, paths))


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
    text = json.dumps([stage, code, settings, basis or inputs, more.get("sources")], sort_keys=True)
    content = fingerprint(re.sub(rf"(/[0-9a-f]{{{CONTENT_DIGITS}}})[0-9a-f]{{4}}/", r"\1/", text))
    key = content[:CONTENT_DIGITS] + fingerprint(inputs)[CONTENT_DIGITS:]
    return Job(stage, label, key, code, settings, inputs, **more)


def outputs(jobs: list[Job], name: str) -> list[str]:
    return [path for job in jobs for path in job.output(name)]


def store_spec(text: str, paths: StudyPaths) -> str:
    """Freeze a large setting once for all the jobs that share it, and give its name."""
    name = fingerprint(text)
    write_whole(paths.specs / f"{name}.json", text.encode())
    return name


def read_spec(name: str, paths: StudyPaths) -> Any:
    return read_json(paths.specs / f"{name}.json")
