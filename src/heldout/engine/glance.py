# TEMPORARY
from heldout.engine.console_summary import aligned, printable, score, sentences

__all__ = ["aligned", "printable", "score", "sentences"]
