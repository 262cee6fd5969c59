"""The jobs of a study, as far as its config, data and code decide them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from heldout.study.fingerprints import file_hash
from heldout.study.jobs import Job
from heldout.study.layout import REPLICATIONS

JOB_LISTS = ("study", "simulation")


@dataclass(frozen=True)
class Plan:
    """`sources` holds the hash of every file of the user's that the plan rests on.

    `study` runs from `collect` to `bootstrap` and the analyses, in an order that could run.
    `outcome` is the inputs, and `about` the settings, that the closing jobs share.
    """

    sources: dict[str, str | None]
    study: list[Job]
    simulation: list[Job]
    simulation_requested: bool
    replications: list[str]
    models: dict[str, str]
    outcome: dict[str, list[str]]
    about: dict[str, Any]

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        jobs = {name: [Job(**job) for job in plain[name]] for name in JOB_LISTS}
        return cls(**dict(plain, **jobs))

    def plain(self) -> dict[str, Any]:
        return vars(self) | {name: list(map(vars, getattr(self, name))) for name in JOB_LISTS}

    def holds(self) -> bool:
        return all(file_hash(Path(name)) == digest for name, digest in self.sources.items())

    def stage(self, name: str) -> list[Job]:
        return [job for job in self.study if job.stage == name]


def replication_files() -> list[str]:
    return sorted(str(path) for path in REPLICATIONS.glob("[!.]*") if path.suffix != ".dvc")


def replication_name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem
