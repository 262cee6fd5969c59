"""Compare published results with a recomputation, telling rounding from a real difference."""

import csv
import math
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from heldout.study.codec import load_plain
from heldout.study.files import files_under, read_json
from heldout.study.fingerprints import file_hash
from heldout.study.layout import RESULTS
from heldout.study.publish import Published
from heldout.study.store import MANIFEST, PUBLIC, is_whole

RELATIVE, ABSOLUTE = 1e-6, 1e-9
# These name the commit or the job that made them, so they are checked for damage only.
PARTICULAR = ("provenance.json", "report.html", "look.json", MANIFEST)


class Match(IntEnum):
    IDENTICAL = 0
    ROUNDING = 1
    DIFFERENT = 2


def compare_job(entry: Published, again: Path | None) -> tuple[Match, str]:
    """The worst match among a job's files, with the file's name."""
    for name, digest in entry.public.items():
        if file_hash(RESULTS / name) != digest:
            return Match.DIFFERENT, f"{RESULTS / name} was changed or removed after the run"
    if not is_whole(entry.folder):
        return Match.DIFFERENT, f"{entry.folder} is damaged"
    if again is None:
        return Match.DIFFERENT, "the study as it stands has no such job"
    matches = [
        (_compare_files(entry.folder / name, again / name), name.removeprefix(f"{PUBLIC}/"))
        for name in files_under(entry.folder)
        if Path(name).name not in PARTICULAR
    ]
    return max(matches, default=(Match.IDENTICAL, ""))


def _compare_files(old: Path, new: Path) -> Match:
    if file_hash(old) == file_hash(new):
        return Match.IDENTICAL
    if not new.exists():
        return Match.DIFFERENT
    reader = {".npz": load_plain, ".json": read_json, ".csv": _read_csv}.get(old.suffix)
    if reader is None:
        # Models and pictures are judged by the predictions and tables that come from them.
        return Match.IDENTICAL if old.suffix == ".zst" else Match.ROUNDING
    return Match.ROUNDING if _close(reader(old), reader(new)) else Match.DIFFERENT


def _read_csv(path: Path) -> list[list[float | str]]:
    def cell(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text

    with path.open(encoding="utf-8", newline="") as file:
        return [list(map(cell, row)) for row in csv.reader(file)]


def _close(old: Any, new: Any) -> bool:
    """Fields that only the newer version has do not count."""
    match old, new:
        case dict(), dict():
            return all(key in new and _close(value, new[key]) for key, value in old.items())
        case list(), list():
            return len(old) == len(new) and all(map(_close, old, new))
        case np.ndarray(), np.ndarray() if old.dtype.kind == new.dtype.kind == "f":
            return old.shape == new.shape and np.allclose(old, new, RELATIVE, ABSOLUTE, True)
        case float(), float():
            both_missing = math.isnan(old) and math.isnan(new)
            return both_missing or math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
        case _:
            return bool(np.array_equal(old, new))
