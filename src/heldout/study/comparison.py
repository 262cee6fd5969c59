"""Compare published results with a recomputation, telling rounding from a real difference."""

import csv
import math
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from heldout.study.codec import load_plain
from heldout.study.files import read_json
from heldout.study.fingerprints import file_hash
from heldout.study.index import Published
from heldout.study.layout import StudyPaths
from heldout.study.reads import NOTE
from heldout.study.store import PUBLIC, is_whole, manifest

RELATIVE, ABSOLUTE = 1e-6, 1e-9
# These name the commit, the date or the job that made them, so they are checked for damage only.
PARTICULAR = ("provenance.json", "report.html", "look.json", "looks.npz", NOTE)
# Wording changes between versions, rows may have been explored since, and format 1 drew otherwise.
NOT_COMPARED = {"message", "reason", "sentences", "test_explored", "drawn_by", "possible_groups"}


class Match(IntEnum):
    IDENTICAL = 0
    ROUNDING = 1
    DIFFERENT = 2


def compare_job(entry: Published, again: Path | None, paths: StudyPaths) -> tuple[Match, str]:
    """The worst match among a job's files, with the file's name."""
    for name, digest in entry.public.items():
        if file_hash(paths.results / name) != digest:
            return Match.DIFFERENT, f"{paths.results / name} was changed or removed after the run"
    if not is_whole(folder := paths.store / entry.name):
        return Match.DIFFERENT, f"{folder} is damaged"
    if again is None:
        return Match.DIFFERENT, "the study as it stands has no such job"
    matches = [
        (_compare_files(folder / name, again / name), name.removeprefix(f"{PUBLIC}/"))
        for name in manifest(folder)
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
        return Match.IDENTICAL if old.suffix in (".zst", ".joblib") else Match.ROUNDING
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
    """Fields and checks that only the newer version has do not count."""
    match old, new:
        case dict(), dict():
            keys = old.keys() - NOT_COMPARED
            return all(key in new and _close(old[key], new[key]) for key in keys)
        case [{"code": _}, *_], [{"code": _}, *_]:
            return _close(*({check["code"]: check for check in checks} for checks in (old, new)))
        case list(), list():
            return len(old) == len(new) and all(map(_close, old, new))
        case np.ndarray(), np.ndarray() if old.dtype.kind == new.dtype.kind == "f":
            return old.shape == new.shape and np.allclose(old, new, RELATIVE, ABSOLUTE, True)
        case float(), float():
            both_missing = math.isnan(old) and math.isnan(new)
            return both_missing or math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
        case _:
            return bool(np.array_equal(old, new))
