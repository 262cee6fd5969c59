import pickle
from pathlib import Path

import pyarrow as pa

from heldout.config import Config
from heldout.data.table import Schema
from heldout.protocol.model import FittedModel


def save_model(path: Path, model: FittedModel) -> None:
    with pa.output_stream(path, compression="zstd") as file:
        pickle.dump(model.plain(), file, protocol=5)


def load_model(path: Path) -> FittedModel:
    with pa.input_stream(path, compression="zstd") as file:
        return FittedModel.from_plain(pickle.loads(file.read()))


def export_model(path: Path, model: FittedModel, schema: Schema, config: Config) -> None:
    path.write_bytes(pickle.dumps(model.plain()))
