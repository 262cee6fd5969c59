"""The code that a config names: a user's own files, and libraries that heldout does not know."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from heldout.study.fingerprints import file_hash


def code_named_in(settings: Any) -> tuple[dict[str, str | None], dict[str, str]]:
    """Hashes of the user's files, and versions of other libraries, behind each `module.name`.

    The modules must have been imported. A user's module stands for every Python file that it
    could import from its folder.
    """
    files: set[Path] = set()
    libraries = {}
    for name in set(
        re.findall(r'"([^\W\d]\w*)[.:][\w.:]+"', json.dumps(settings, ensure_ascii=False))
    ):
        module = sys.modules.get(name)
        if module is None or name == "heldout" or name in sys.stdlib_module_names:
            continue
        for place in getattr(module, "__path__", None) or [module.__file__]:
            if place and _is_installed(Path(place)):
                libraries[name] = str(getattr(module, "__version__", file_hash(Path(place))))
            elif place:
                files |= _python_files(Path(place))
    return {os.path.relpath(path): file_hash(path) for path in sorted(files)}, libraries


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
