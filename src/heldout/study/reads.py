"""The files that a user's own code reads, as Python's audit hook sees them while a job runs.

Each job's folder notes them, by the hash of the source file that did the reading.
"""

import ast
import inspect
import os
import sys
import sysconfig
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from heldout.study.files import json_bytes, read_json
from heldout.study.fingerprints import source_hash
from heldout.study.layout import PACKAGE, StudyPaths
from heldout.study.store import job_folders, manifest

NOTE = "reads.json"
WRITTEN = "written"  # In place of a hash: a log or a cache of the code's own is no input.
EVENTS = {"open", "os.listdir", "os.scandir", "os.rename"}

# source file's hash -> file -> every hash that it was read with
Reads = dict[str, dict[str, list[str | None]]]


def known_reads(paths: StudyPaths) -> Reads:
    return {
        source: {name: hashes for name, hashes in files.items() if WRITTEN not in hashes}
        for source, files in _noted(paths).items()
    }


def changed_reads(paths: StudyPaths) -> dict[str, str | None]:
    """What a plan rests on besides its sources: the files that differ from what some job read."""
    noted = [entry for files in known_reads(paths).values() for entry in files.items()]
    return {name: now for name, hashes in noted if hashes != [now := source_hash(Path(name))]}


@contextmanager
def recording_reads(out: Path, paths: StudyPaths) -> Iterator[None]:
    """Note in the job's folder `out` what own code reads meanwhile, if anything."""
    recorder, preloaded = _Recorder(), {*sys.modules}
    sys.addaudithook(recorder.hear)
    try:
        yield
    finally:
        recorder.active = False
    # Compiled libraries open files unheard, so a file that the code names counts as read.
    loaded = {
        str(getattr(sys.modules[name], "__file__", "")) for name in {*sys.modules} - preloaded
    }
    for source in filter(_is_own, loaded):
        for file in _files_named_in(Path(source)):
            recorder.note({source}, file, writing=False)
    if recorder.reads:
        # What earlier jobs read is handed on, since only the latest jobs reach a clone.
        before = {
            source: files for source, files in _noted(paths).items() if source in recorder.reads
        }
        (out / NOTE).write_bytes(json_bytes(_merged([recorder.reads, before])))


class _Recorder:
    def __init__(self) -> None:
        self.active = True
        self.reads: Reads = defaultdict(lambda: defaultdict(list))
        self._busy = threading.local()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in EVENTS or not self.active or getattr(self._busy, "now", False):
            return
        self._busy.now = True
        try:
            with suppress(OSError, TypeError, ValueError):
                self._hear(event, arguments)
        finally:
            self._busy.now = False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        name = os.fsdecode(arguments[event == "os.rename"])
        callers = _callers()
        if not (sources := {*filter(_is_own, callers)}):
            return
        if callers[0].startswith("<frozen importlib"):
            if event != "open" or arguments[1] != "r":
                return
            name = source_from_cache(name) if name.endswith(".pyc") else name
        file = Path(os.path.abspath(name))  # noqa: PTH100
        homes = [Path.cwd(), *(Path(source).parent for source in sources)]
        near = name.startswith("..") or any(home in file.parents for home in homes)
        if near and not is_installed(file) and not file.is_relative_to(PACKAGE):
            writing = event == "os.rename" or (event == "open" and arguments[2] & os.O_CREAT)
            self.note(sources, file, bool(writing))

    def note(self, sources: set[str], file: Path, writing: bool) -> None:
        for source in sources:
            hashes = self.reads[str(source_hash(Path(source)))][os.path.relpath(file)]
            if writing or not hashes:
                hashes.append(WRITTEN if writing else source_hash(file))


def _callers() -> list[str]:
    """The files on the stack between the event and heldout's own code."""
    frame, files = inspect.currentframe(), list[str]()
    while frame and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    while frame and not frame.f_code.co_filename.startswith(f"{PACKAGE}{os.sep}"):
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    return files


def _files_named_in(source: Path) -> set[Path]:
    nodes = (node.value for node in syntax_of(source) if isinstance(node, ast.Constant))
    texts = {text for text in nodes if isinstance(text, str) and not Path(text).is_absolute()}
    homes = {Path.cwd(), source.parent}
    homes |= {home / text for home in homes for text in texts if os.path.isdir(home / text)}  # noqa: PTH112
    named = {os.path.relpath(home / text) for home in homes for text in texts if "\0" not in text}
    made = ("results", "work", "ledger")
    return {Path(n) for n in named if os.path.isfile(n) and Path(n).parts[0] not in made}  # noqa: PTH113


def _noted(paths: StudyPaths) -> Reads:
    notes = []
    for folder in [*job_folders(paths.work), *job_folders(paths.store)]:
        with suppress(OSError, ValueError):
            notes += [read_json(folder / NOTE)] if NOTE in manifest(folder) else []
    return _merged(notes)


def _merged(notes: list[Reads]) -> Reads:
    merged: Reads = defaultdict(dict)
    for source, files in (entry for note in notes for entry in sorted(note.items())):
        for name, hashes in sorted(files.items()):
            merged[source][name] = sorted({*merged[source].get(name, []), *hashes}, key=str)
    return merged


def syntax_of(file: Path) -> list[ast.AST]:
    """Every node of a Python file; none where importing it will report the mistake."""
    with suppress(OSError, SyntaxError, ValueError):
        return list(ast.walk(ast.parse(file.read_bytes()))) if file.suffix == ".py" else []
    return []


@cache
def _is_own(file: str) -> bool:
    return (
        file.endswith(".py") and not is_installed(Path(file)) and PACKAGE not in Path(file).parents
    )


def is_installed(path: Path) -> bool:
    """Whether it belongs to Python or to a library, also one that `pip --target` put in place."""
    if {"site-packages", "dist-packages"} & {*path.parts}:
        return True
    return any(path.is_relative_to(folder) for folder in _library_folders(tuple(sys.path)))


@cache
def _library_folders(search_path: tuple[str, ...]) -> list[Path]:
    folders = [Path(folder).absolute() for folder in search_path]
    targets = [f for f in folders if f != Path.cwd() and any(f.glob("*.dist-info"))]
    return [Path(sysconfig.get_path("stdlib")), *targets]
