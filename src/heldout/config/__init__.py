"""One typed config, a file per section. It imports no numerical library, so it loads quickly."""

from heldout.config.loading import parse_config, read_config
from heldout.config.study import Config

__all__ = ["Config", "parse_config", "read_config"]
