"""The competitors, and how their scores become decisions."""

from typing import Any, Literal

from pydantic import Field

from heldout.config.section import Name, Section


class AlgorithmConfig(Section):
    """One competitor. Its name picks a preset unless `estimator` or `column` is given."""

    estimator: str | None = Field(None, description="A scikit-learn-compatible class.")
    column: Name | None = Field(None, description="An existing score column to compete with.")
    params: dict[str, Any] = Field({}, description="Fixed parameters.")
    grid: dict[str, Any] | None = Field(None, description="Values to sweep, by parameter.")
    preprocess: Literal["standard", "none"] = Field("standard", description="Fitted in each fold.")


class DecisionConfig(Section):
    """How probabilities or scores become a predicted class."""

    policy: Literal["most_probable"] = Field("most_probable", description="The decision rule.")
