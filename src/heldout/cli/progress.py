"""Show how far a run has come, by watching for finished folders; so it works on clusters too."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from heldout.engine.session import sessions
from heldout.study.store import MANIFEST

SECONDS = 0.25


@contextmanager
def progress(goal: str) -> Iterator[None]:
    ended = threading.Event()
    watcher = threading.Thread(target=_watch, args=(goal, ended), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _watch(goal: str, ended: threading.Event) -> None:
    """One line that is redrawn on a terminal; elsewhere, a line per stage."""
    live, shown = sys.stderr.isatty(), ""
    while not ended.wait(SECONDS):
        jobs = [job for session in [*sessions.values()] for job in session.goals.get(goal, [])]
        waiting = [job for job in jobs if not (job.folder / MANIFEST).exists()]
        if not waiting:
            continue
        line = f"[{len(jobs) - len(waiting)}/{len(jobs)}] {waiting[0].title}"
        step = waiting[0].title.rsplit(" ", 1)[0]
        if live:
            print(f"{line}\x1b[K\r", end="", file=sys.stderr, flush=True)
        elif step != shown:
            print(line, file=sys.stderr, flush=True)
        shown = step
    if live:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
