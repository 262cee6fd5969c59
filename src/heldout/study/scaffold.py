"""The files of a new study. Nothing of the user's is overwritten."""

import filecmp
import json
import shutil
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from heldout.errors import HeldoutError
from heldout.study.config_text import is_provisional
from heldout.study.files import files_under
from heldout.study.layout import CONFIG, SKELETON

PINS = Path("config/requirements.txt")
IGNORED = """\
# heldout: work in progress
/work/
/.snakemake/
/.results-*/
__pycache__/
# heldout: rows, predictions and models go to DVC, never into git
/results/store
/results/tables
/results/figures
/results/replications
/results/report.html
"""


def skeleton() -> dict[Path, Path]:
    """Where each shared file goes, and where it comes from."""
    profiles = [f"profiles/{name}" for name in files_under(SKELETON / "profiles")]
    return {Path(name): SKELETON / name for name in ("Snakefile", "dvc.yaml", *profiles)}


def refuse_to_overwrite(study: Path, data: dict[Path, Path]) -> None:
    for file in data.values():
        if not file.is_file():
            raise HeldoutError(f"There is no file {file}.", "Check the path.")
    copies = skeleton() | data
    taken = [
        name
        for name, source in copies.items()
        if (study / name).exists() and not filecmp.cmp(study / name, source, shallow=False)
    ]
    if (study / CONFIG).exists() and not is_provisional(study / CONFIG):
        taken.insert(0, CONFIG)
    if taken:
        raise HeldoutError(
            f"{study} already has {', '.join(map(str, taken))}, which `init` never overwrites.",
            "Name a new folder; one inside an existing repository is fine.",
        )


def copy_missing(files: dict[Path, Path], study: Path = Path()) -> None:
    for name, source in files.items():
        if not (study / name).exists():
            (study / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, study / name)


def lay_out(data: dict[Path, Path]) -> None:
    copy_missing(skeleton() | data)
    ignore = Path(".gitignore")
    before = ignore.read_bytes() if ignore.exists() else b""
    if IGNORED.encode() not in before:
        ignore.write_bytes(before + b"\n" * bool(before) + IGNORED.encode())
    if not PINS.exists():
        PINS.parent.mkdir(exist_ok=True)
        PINS.write_text(_pins(), encoding="utf-8")


def _pins() -> str:
    """heldout and all that it needs, at the versions that are installed."""
    versions: dict[str, str] = {}
    waiting, seen = [Requirement("heldout")], set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        if (name, *wanted.extras) in seen:
            continue
        seen.add((name, *wanted.extras))
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            continue
        versions[name] = installed.version
        for need in map(Requirement, installed.requires or []):
            if not need.marker or any(
                need.marker.evaluate({"extra": e}) for e in {"", *wanted.extras}
            ):
                waiting.append(need)
    ours = _origin() or f"# Install heldout {versions['heldout']} from its wheel or repository."
    others = [f"{name}=={v}" for name, v in sorted(versions.items()) if name != "heldout"]
    return "\n".join(["# The environment that this study was made in.", ours, *others, ""])


def _origin() -> str | None:
    origin = json.loads(distribution("heldout").read_text("direct_url.json") or "{}")
    if "vcs_info" not in origin:
        return None
    return f"heldout @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
