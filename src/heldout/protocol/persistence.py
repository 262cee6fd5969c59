"""Models on disk: a study's own files, and `model.joblib` for use elsewhere."""

import pickle
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import pyarrow as pa

from heldout.config import Config
from heldout.data.table import Schema
from heldout.protocol.export import as_estimator
from heldout.protocol.export.reader import FrameReader
from heldout.protocol.format1 import migrate_model
from heldout.protocol.model import FittedModel


def save_model(path: Path, model: FittedModel) -> None:
    with pa.output_stream(path, compression="zstd") as file:
        cloudpickle.dump(model, file)


def load_model(path: Path) -> FittedModel:
    with pa.input_stream(path, compression="zstd") as file:
        stored: FittedModel | dict[str, Any] = pickle.loads(file.read())
    return migrate_model(stored) if isinstance(stored, dict) else stored


def export_model(path: Path, model: FittedModel, schema: Schema, config: Config) -> None:
    """A pickle that `joblib.load` reads, holding the code that it needs of ours and the study's.

    A column kind from outside heldout is read by heldout itself, which the file then imports.
    """
    estimator = as_estimator(model, schema, config)
    portable = isinstance(estimator.reader, FrameReader)
    modules = [sys.modules["heldout"], *_study_modules()] if portable else []
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        with path.open("wb") as file:
            _Pickler(file).dump(estimator)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _study_modules() -> Iterator[ModuleType]:
    """The user's own files that have been imported."""
    for name, module in list(sys.modules.items()):
        file = (
            Path(vars(module).get("__file__") or "/") if type(module) is ModuleType else Path("/")
        )
        installed = file.is_relative_to(sys.prefix) or file.is_relative_to(sys.base_prefix)
        ours = name.partition(".")[0] == "heldout" or name != module.__name__
        if file.is_relative_to(Path.cwd()) and not installed and not ours:
            yield module


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        # A function under `functools.cache` would be stored by its name, and imported.
        if isinstance(obj, type(cache(len))):
            return cache, (obj.__wrapped__,)
        return super().reducer_override(obj)
