"""Where a study's files are, relative to its folder."""

from dataclasses import dataclass
from pathlib import Path

CONFIG = Path("config/config.yaml")
DATA = Path("data")

PACKAGE = Path(__file__).parent.parent
# A wheel carries the rules and the study's skeleton; a checkout has them at its top.
SKELETON = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent.parent
RULES = str(SKELETON / "workflow" / "Snakefile")  # The Snakefiles of format 1 import this name.


@dataclass(frozen=True)
class StudyPaths:
    """`name` is the config's, which lets several studies share a folder."""

    name: str | None = None

    @property
    def results(self) -> Path:
        return Path("results", self.name or "")

    @property
    def store(self) -> Path:
        """The published jobs, each at the same relative path as in `work`."""
        return self.results / "store"

    @property
    def work(self) -> Path:
        """A folder per job, such as `sweep/{algorithm}/{key}`."""
        return Path("work", self.name or "")

    @property
    def specs(self) -> Path:
        return self.work / "specs"

    @property
    def logs(self) -> Path:
        return self.work / "logs"

    @property
    def replications(self) -> Path:
        return Path(DATA, "replications", self.name or "")

    @property
    def rows(self) -> Path:
        return CONFIG.with_name(f"{self.name}.rows.lock" if self.name else "rows.lock")

    @property
    def ledger(self) -> Path:
        """Shared by all names, so that renaming a study forgets no look."""
        return Path("ledger")
