# TEMPORARY
from heldout.report.data import LookRecord as LookLine
from heldout.report.data import ReportData as Dossier

__all__ = ["Dossier", "LookLine"]
