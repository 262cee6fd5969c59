"""Keep this machine's jobs within its CPU quota and memory, of which Snakemake knows neither."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


class Capacity:
    """A job that needs more memory than there is runs alone."""

    def __init__(self, cores: int, megabytes: int) -> None:
        self.cores, self.megabytes = cores, megabytes
        self._running: list[int] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, megabytes: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._has_room(megabytes))
            self._running.append(megabytes)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(megabytes)
                self._changed.notify_all()

    def _has_room(self, megabytes: int) -> bool:
        fits = sum(self._running) + megabytes <= self.megabytes
        return not self._running or (fits and len(self._running) < self.cores)


def machine_capacity(cgroup: Path = CGROUP) -> Capacity:
    """The machine's, or less where its container has limits (cgroups 2 and 1)."""
    cores, memory = os.cpu_count() or 1, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    quota = _limits(cgroup, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    if len(quota) == 2:
        cores = min(cores, ceil(quota[0] / quota[1]))
    memory = min([memory, *_limits(cgroup, "memory.max", "memory/memory.limit_in_bytes")])
    return Capacity(cores, memory // 2**20)


def _limits(cgroup: Path, *files: str) -> list[int]:
    """No limit is written as `max` or -1."""
    words = []
    for file in files:
        with suppress(OSError):
            words += (cgroup / file).read_text().split()
    return [int(word) for word in words if word.isdigit()]
