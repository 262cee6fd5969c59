"""Would another sample, split or seed choose the same?"""

from pydantic import Field

from heldout.analyses import in_folder
from heldout.config.analyses import AnalysisOptions


class SensitivityOptions(AnalysisOptions):
    """The whole search, rerun on other training samples, splits and seeds."""

    repeats: int = Field(20, ge=2, le=10_000, description="Reruns for each source of variation.")


ANALYSIS = in_folder(
    __name__,
    options=SensitivityOptions,
    needs="evaluation",
    tasks=lambda options, _: 3 * options.repeats,
    tables=["sensitivity", "sensitivity_runs"],
    figures=["sensitivity-scores", "sensitivity-winners"],
)
