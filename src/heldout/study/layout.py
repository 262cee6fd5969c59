"""Where things are."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
DATA = Path("data")
REPLICATIONS = DATA / "replications"
LEDGER = Path("ledger")
RESULTS = Path("results")
STORE = RESULTS / "store"
WORK = Path("work")
SPECS = WORK / "specs"
LOGS = WORK / "logs"
UNFINISHED = WORK / "unfinished"

PACKAGE = Path(__file__).parent.parent
# A wheel carries the rules and the study's skeleton; a checkout has them at its top.
SKELETON = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent.parent
RULES = str(SKELETON / "workflow" / "Snakefile")
