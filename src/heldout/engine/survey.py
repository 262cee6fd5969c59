# TEMPORARY
from heldout.engine.preflight import check_replication
from heldout.engine.preflight import preflight as survey

__all__ = ["check_replication", "survey"]
