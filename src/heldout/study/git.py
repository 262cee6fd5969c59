"""Ask git. A study also works where there is no repository, or no git."""

import shutil
import subprocess
from pathlib import Path


def git(*arguments: str, folder: Path | str = ".") -> str | None:
    """The command's output, or None if it failed."""
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    return done.stdout.decode(errors="replace").rstrip("\n") if done.returncode == 0 else None


def commit() -> str:
    return git("rev-parse", "--verify", "--quiet", "HEAD") or ""
