"""Frozen dataclasses on disk, as JSON with NumPy arrays beside it. Nothing is pickled."""

import hashlib
import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from heldout.stats.arrays import Array

T = TypeVar("T")


def save(path: Path | BinaryIO, value: Any) -> None:
    text, arrays = encode(value)
    members: dict[str, Any] = {"json": np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    np.savez(path, **members)


def load(path: Path | BinaryIO, kind: type[T]) -> T:
    return typed(load_plain(path), kind)


def load_plain(path: Path | BinaryIO) -> Any:
    with np.load(path) as members:
        return json.loads(
            members["json"].tobytes(),
            object_hook=lambda node: members[node["$array"]] if "$array" in node else node,
        )


def typed(plain: Any, kind: type[T]) -> T:
    value: T = _adapter(kind).validate_python([plain])[0]  # type: ignore[arg-type]
    return value


def prepare(*kinds: Any) -> None:
    """Build the readers of these types now, so that forked jobs need not."""
    for kind in kinds:
        _adapter(kind)


def encode(value: Any) -> tuple[str, dict[str, Array]]:
    arrays: dict[str, Array] = {}

    def plain(node: Any) -> Any:
        if is_dataclass(node):
            return {field.name: getattr(node, field.name) for field in fields(node)}
        if isinstance(node, np.ndarray):
            name = f"array{len(arrays)}"
            arrays[name] = node
            return {"$array": name}
        return node.item()

    return json.dumps(value, default=plain), arrays


def content_hash(value: Any) -> str:
    text, arrays = encode(value)
    digest = hashlib.sha256(text.encode())
    for array in arrays.values():
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Wrapped in a list, since pydantic takes no config for a bare dataclass.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
