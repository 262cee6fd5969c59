"""What the code that a config names depends on: the user's files, and other libraries.

Imports are followed in the source, wherever in it they stand, so nothing is run. The files that
the code reads are known from the jobs that ran it.
"""

import ast
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import PackageNotFoundError, metadata, packages_distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from heldout.study.fingerprints import LIBRARIES, fingerprint, source_hash, versions
from heldout.study.layout import StudyPaths
from heldout.study.reads import is_installed, known_reads, syntax_of

Hashes = dict[str, str | None]
COVERED = {*LIBRARIES, "sklearn", *sys.stdlib_module_names}  # by every job's fingerprint


def code_named_in(settings: Any, paths: StudyPaths) -> tuple[Hashes, dict[str, str]]:
    """For a job's key: the files' hashes and the libraries' versions behind each `module.name`.

    A file that the code reads joins the key only once it has changed. So a first run, which
    learns of the file, and the next one have the same keys.
    """
    return _dependencies(settings, paths, every_read=False)


def code_used_by(settings: Any, paths: StudyPaths) -> tuple[Hashes, dict[str, str]]:
    """For the record: the same, with every file that the jobs so far have read."""
    return _dependencies(settings, paths, every_read=True)


def code_identity(settings: Any, paths: StudyPaths) -> str:
    """For a look, once the models are fitted: the content of the user's files, and no more."""
    hashes = sorted(filter(None, code_used_by(settings, paths)[0].values()))
    return fingerprint(hashes) if hashes else ""


def installed_packages() -> list[str]:
    """Names with versions, cheaply: a plan is made again when any package is upgraded."""
    return sorted({path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")})


def library_version(module: str) -> str | None:
    """By its import name. One without a version is known by its file; None if it is absent."""
    if module in LIBRARIES:
        return versions()[module]
    with suppress(PackageNotFoundError):
        if "Version" in (found := metadata(module)):
            return found["Version"]
    if names := _distributions().get(module):
        return " ".join(metadata(name)["Version"] for name in sorted({*names}))
    spec = _find(module, None)
    return f"{source_hash(Path(spec.origin or ''))!s:.16}" if spec else None


_distributions = cache(packages_distributions)


def _dependencies(
    settings: Any, paths: StudyPaths, every_read: bool
) -> tuple[Hashes, dict[str, str]]:
    text = json.dumps(settings, ensure_ascii=False)
    named = re.findall(r'"([^\W\d]\w*[.:][\w.:]+)"', text)
    modules: set[str] = set()
    waiting = [(file, True) for name in named for file in _own_files(name, None, modules)]
    reads = known_reads(paths) if waiting else {}
    files: Hashes = {}
    seen: set[tuple[Path, bool]] = set()
    while waiting:
        if (entry := waiting.pop()) in seen:
            continue
        seen.add(entry)
        file, counts = entry
        digest = source_hash(file)
        if counts:
            files[os.path.relpath(file)] = digest
            for name, folder in _imports(file):
                waiting += [(found, True) for found in _own_files(name, folder, modules)]
        for name, hashes in reads.get(str(digest), {}).items():
            changed = hashes != [source_hash(Path(name))]
            waiting.append((Path(name).absolute(), every_read or changed))
    libraries = {name: str(library_version(name)) for name in sorted(modules)}
    return dict(sorted(files.items())), libraries


def _imports(file: Path) -> Iterator[tuple[str, Path | None]]:
    """Each name that a file imports, with the folder of a relative import."""
    for node in syntax_of(file):
        match node:
            case ast.Import(names):
                yield from ((alias.name, None) for alias in names)
            case ast.ImportFrom(module, names, level):
                folder = Path(os.path.normpath(file.joinpath(*[".."] * level))) if level else None
                yield from ((f"{module or ''}.{a.name}".lstrip("."), folder) for a in names)
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield name, None


def _own_files(name: str, folder: Path | None, libraries: set[str]) -> Iterator[Path]:
    """The user's files that importing `name` runs. A library is added to `libraries` instead."""
    parts = name.partition(":")[0].split(".")
    places = [str(folder)] if folder else None
    for part in parts:
        if (places is None and part in COVERED) or not (spec := _find(part, places)):
            return
        places = list(spec.submodule_search_locations or [])
        if any(is_installed(Path(place)) for place in [*places, spec.origin or ""]):
            libraries.add(parts[0])
            return
        if spec.origin:
            yield Path(spec.origin)


def _find(name: str, places: list[str] | None) -> ModuleSpec | None:
    if places is not None:
        return PathFinder.find_spec(name, places)
    with suppress(ValueError):
        return PathFinder.find_spec(name, [str(Path.cwd()), *sys.path]) or find_spec(name)
    return None
