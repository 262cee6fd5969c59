"""The analyses that a config asks for."""

from heldout.config import Config
from heldout.config.analyses import ANALYSES

__all__ = ["ANALYSES", "requested"]


def requested(config: Config) -> list[str]:
    """The built-in ones in the registry's order, then the user's own."""
    return [
        name for name in dict.fromkeys([*ANALYSES, *config.analyses]) if name in config.analyses
    ]
