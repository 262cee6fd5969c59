"""Names that change exactly when what they stand for does."""

import hashlib
import json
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
    "liac-arff",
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


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache
def code_fingerprint() -> str:
    sources = [p for p in PACKAGE.rglob("*.*") if not {"__pycache__", "shipped"} & {*p.parts[-4:]}]
    hashes = {p.relative_to(PACKAGE).as_posix(): file_hash(p) for p in sources}
    return fingerprint(hashes, versions())
