"""Which columns does the chosen model rely on?"""

from pydantic import Field

from heldout.analyses import in_folder
from heldout.config.analyses import AnalysisOptions

TASKS = 8


class ImportanceOptions(AnalysisOptions):
    """What the chosen model loses when one column is shuffled."""

    repeats: int = Field(10, ge=1, le=1000, description="Shuffles of each column.")
    limit: int = Field(
        200,
        ge=1,
        description="The most columns to try. A wider table gives those most associated with "
        "the target in its training rows.",
    )


ANALYSIS = in_folder(
    __name__,
    options=ImportanceOptions,
    needs="selection",
    tasks=lambda *_: TASKS,
    tables=["importance"],
    figures=["importance"],
)
