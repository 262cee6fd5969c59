"""The code that a config names: a user's own files, and libraries that heldout does not know."""

import json
import os
import re
import sys
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import ModuleType
from typing import Any

from heldout.study.fingerprints import file_hash


def code_named_in(settings: Any) -> tuple[dict[str, str | None], dict[str, str]]:
    """Hashes of the user's files, and versions of other libraries, behind each `module.name`.

    The modules must have been imported. A user's module stands for every Python file that it
    could import from its folder.
    """
    files: set[Path] = set()
    libraries = {}
    for module in _modules_named_in(settings):
        for place in map(Path, getattr(module, "__path__", None) or [str(module.__file__)]):
            if _is_installed(place):
                libraries[module.__name__] = _version(module.__name__)
            else:
                files |= _python_files(place)
    return {os.path.relpath(path): file_hash(path) for path in sorted(files)}, libraries


def installed_packages() -> list[str]:
    """Names with versions, cheaply: a plan is made again when any package is upgraded."""
    folders = (folder for folder in map(Path, sys.path) if _is_installed(folder))
    return sorted(path.name for folder in folders for path in folder.glob("*-info"))


def _modules_named_in(settings: Any) -> list[ModuleType]:
    text = json.dumps(settings, ensure_ascii=False)
    names = set(re.findall(r'"([^\W\d]\w*)[.:][\w.:]+"', text))
    names -= {"heldout", *sys.stdlib_module_names}
    return [sys.modules[n] for n in sorted(names) if n in sys.modules]


@cache
def _version(name: str) -> str:
    if declared := getattr(sys.modules[name], "__version__", None):
        return str(declared)
    return " ".join(map(version, sorted(packages_distributions().get(name, []))))


def _is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & {*path.parts})


def _python_files(place: Path) -> set[Path]:
    loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    beside = {
        path
        for path in (Path(file) for file in loaded if isinstance(file, str))
        if path.is_relative_to(place.parent) and not _is_installed(path)
    }
    ours = Path(__file__).parent.parent
    near = {*place.rglob("*.py"), *place.parent.glob("*.py"), *beside}
    return {path for path in near if not path.is_relative_to(ours)}
