"""`config/requirements.txt`: the environment that a study needs, at the installed versions."""

import json
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from heldout.study.files import write_whole
from heldout.study.fingerprints import LIBRARIES

PINS = Path("config/requirements.txt")
HEADING = "# The environment that this study was made in."


def write_pins() -> None:
    if PINS.exists():
        return
    pins = _installed(["heldout"])
    ours = f"# Install heldout {pins.pop('heldout')} from its wheel or repository."
    origin = json.loads(distribution("heldout").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        ours = f"heldout @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    write_whole(PINS, f"{HEADING}\n{ours}\n{_lines(pins)}".encode())


def pin_libraries(modules: Iterable[str]) -> None:
    """Append the libraries that a run imported, unless the file is the user's or names them."""
    modules = {*modules} - {*LIBRARIES, "snakemake"}
    text = PINS.read_text("utf-8", "replace") if PINS.is_file() else ""
    if not (modules and text.startswith(HEADING)):
        return
    sources = packages_distributions()
    needed = _installed(name for module in modules for name in sources.get(module, [module]))
    words = text.translate(dict.fromkeys(map(ord, "=<>~![;@"), " ")).split()
    named = {"heldout", *map(canonicalize_name, words)}
    if missing := {name: version for name, version in needed.items() if name not in named}:
        with PINS.open("a", encoding="utf-8") as file:
            file.write("\n" * (not text.endswith("\n")) + _lines(missing))


def _lines(versions: dict[str, str]) -> str:
    return "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))


def _installed(names: Iterable[str]) -> dict[str, str]:
    """The versions of these distributions and of all that they need."""
    versions: dict[str, str] = {}
    waiting, seen = [(name, "") for name in names], set()
    while waiting:
        seen.add(wanted := waiting.pop())
        name, extra = wanted
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            continue
        if "Version" in installed.metadata:
            versions[canonicalize_name(name)] = installed.version
        for need in map(Requirement, installed.requires or []):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                waiting += {(need.name, e) for e in ("", *need.extras)} - seen
    return versions
