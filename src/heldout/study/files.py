"""Writing that a crash cannot leave half done."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any

DRAFTS = ".heldout-draft-*"


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def draft_in(folder: Path) -> Path:
    """An unused path, whose name marks it as heldout's to delete."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder / DRAFTS.replace("*", token_hex(8))


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    draft = draft_in(path.parent)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with _replacing(path) as draft:
        draft.write_bytes(content)


def copy_whole(source: Path, destination: Path) -> None:
    """Never a hard link, through which an edit or DVC's read-only cache would reach both."""
    with _replacing(destination) as draft:
        shutil.copyfile(source, draft)


def files_under(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
