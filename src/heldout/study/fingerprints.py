"""Names that change exactly when what they stand for does."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from heldout.study.layout import PACKAGE

# The libraries whose version can change a number, a table or a figure.
LIBRARIES = (
    "heldout",
    "chardet",
    "clevercsv",
    "jinja2",
    "matplotlib",
    "numpy",
    "pandas",
    "pyarrow",
    "python-calamine",
    "scikit-learn",
    "scipy",
)


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_hash(path: Path) -> str | None:
    """None for a file that is not there."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_hash(path: Path) -> str | None:
    """The hash of a text file with LF line ends, which git may convert; of a folder, its names."""
    if path.is_dir():
        return fingerprint(sorted(child.name for child in path.iterdir()))
    if not path.is_file():
        return None
    with path.open("rb") as file:
        if b"\0" in file.read(8000):  # git's own test for a binary file
            return file_hash(path)
        file.seek(0)
        digest = hashlib.sha256()
        for line in file:
            digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def changed_files(hashes: Mapping[str, str | None]) -> list[str]:
    """Those that no longer have their hash, be it a `file_hash` or a `source_hash`."""
    return [
        name
        for name, digest in hashes.items()
        if digest != file_hash(Path(name)) and digest != source_hash(Path(name))
    ]


def unchanged(hashes: Mapping[str, str | None]) -> bool:
    return not changed_files(hashes)


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache
def code_fingerprint() -> str:
    sources = [p for p in PACKAGE.rglob("*.*") if not {"__pycache__", "shipped"} & {*p.parts[-4:]}]
    hashes = {p.relative_to(PACKAGE).as_posix(): file_hash(p) for p in sources}
    return fingerprint(hashes, versions())
