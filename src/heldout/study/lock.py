"""One run at a time. A lock ends with its process, however that ends."""

import fcntl
from functools import cache
from pathlib import Path

from filelock import SoftFileLock, Timeout

from heldout.errors import HeldoutError
from heldout.study.layout import StudyPaths


def lock_study(paths: StudyPaths) -> None:
    paths.work.mkdir(parents=True, exist_ok=True)
    _lock(paths.work.resolve() / ".heldout.lock")


@cache
def _lock(path: Path) -> object:
    """The cache keeps the lock until the process ends."""
    problem, remedy = "Another run of this study is in progress.", "Wait for it to end, or stop it."
    file = path.open("a")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return file
    except (BlockingIOError, PermissionError):
        raise HeldoutError(problem, remedy) from None
    except OSError:  # Lustre and NFS can be mounted without locks.
        marker = SoftFileLock(f"{path}.pid", blocking=False, thread_local=False)
    try:
        return marker.acquire()
    except Timeout:
        crashed = f"If it was killed on another machine, delete {marker.lock_file}."
        raise HeldoutError(problem, f"{remedy} {crashed}") from None
