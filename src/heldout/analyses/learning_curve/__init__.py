"""Would more rows help, and where does overfitting start?"""

from typing import Annotated

from pydantic import Field

from heldout.analyses import in_folder
from heldout.config.analyses import AnalysisOptions, ascending


class LearningCurveOptions(AnalysisOptions):
    """Scores against training size, and losses against epochs or capacity."""

    shares: Annotated[list[Annotated[float, Field(gt=0, le=1)]], ascending] = Field(
        [0.1, 0.2, 0.35, 0.5, 0.75, 1.0],
        min_length=1,
        max_length=50,
        description="Shares of the training rows to fit on.",
    )
    repeats: int = Field(5, ge=1, le=1000, description="Draws of each share, taking folds in turn.")


ANALYSIS = in_folder(
    __name__,
    options=LearningCurveOptions,
    needs="selection",
    tasks=lambda options, _: 2 * options.repeats,
    tables=["learning_curve", "capacity_curve", "capacity_best"],
    figures=["learning-curve", "capacity-*"],
)
