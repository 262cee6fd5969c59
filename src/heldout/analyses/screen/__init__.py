"""Which features go with the target, one at a time?"""

from heldout.analyses import in_folder
from heldout.config.analyses import AnalysisOptions


class ScreenOptions(AnalysisOptions):
    """One test per feature, at the level that `inference.level` sets."""


ANALYSIS = in_folder(
    __name__,
    options=ScreenOptions,
    tables=["screen", "screen_counts"],
    figures=["screen", "screen-image"],
)
