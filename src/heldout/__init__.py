"""Compare machine-learning models on a table, with test rows that stay held out."""

from typing import TYPE_CHECKING, Any

from heldout.errors import HeldoutError
from heldout.study.layout import SKELETON

if TYPE_CHECKING:
    from heldout.api import compare
    from heldout.result import Result

__all__ = ["SNAKEFILE", "HeldoutError", "Result", "compare"]

SNAKEFILE = str(SKELETON / "workflow" / "Snakefile")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command and the Snakefile start without scikit-learn.
    if name in __all__:
        from importlib import import_module

        return getattr(import_module("heldout.api"), name)
    raise AttributeError(f"module 'heldout' has no attribute {name!r}")
