"""Does the search find more than it would in noise?"""

from pydantic import Field

from heldout.analyses import in_folder
from heldout.config.analyses import AnalysisOptions


class PermutationOptions(AnalysisOptions):
    """The whole search, rerun on shuffled labels."""

    repeats: int = Field(
        199, ge=1, le=100_000, description="Shuffles. The least p-value is 1 / (repeats + 1)."
    )


ANALYSIS = in_folder(
    __name__,
    options=PermutationOptions,
    tasks=lambda options, _: 1 + options.repeats,
    tables=["permutation"],
    figures=["permutation"],
)
