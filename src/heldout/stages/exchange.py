"""How a stage reads what its job names, and leaves files for `results/`."""

import pickle
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from heldout.config import Config, parse_config
from heldout.protocol.model import Model
from heldout.study.codec import load
from heldout.study.jobs import Job
from heldout.study.store import PUBLIC

T = TypeVar("T")


def config_of(job: Job) -> Config:
    """Only the sections that the job's fingerprint covers; the rest are defaults."""
    return parse_config(job.settings["config"])


def read(job: Job, name: str, kind: type[T]) -> T:
    return load(Path(job.inputs[name][0]), kind)


def read_all(job: Job, name: str, kind: type[T]) -> list[T]:
    return [load(Path(path), kind) for path in job.inputs.get(name, [])]


def make_public(out: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = out / PUBLIC / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def save_model(path: Path, model: Model) -> None:
    with pa.output_stream(path, compression="zstd") as file:
        pickle.dump(model.plain(), file, protocol=5)


def load_model(path: Path) -> Model:
    with pa.input_stream(path, compression="zstd") as file:
        return Model.from_plain(pickle.loads(file.read()))
