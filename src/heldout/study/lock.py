"""One run at a time. The system frees the lock when its process ends, however it ends."""

import fcntl
from functools import cache
from typing import IO

from heldout.errors import HeldoutError
from heldout.study.layout import UNNAMED, StudyPaths


@cache
def lock_study(paths: StudyPaths = UNNAMED) -> IO[str]:
    paths.work.mkdir(parents=True, exist_ok=True)
    file = (paths.work / "lock").open("w")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise HeldoutError(
            "Another run of this study is in progress.", "Wait for it to end, or stop it."
        ) from None
    return file
