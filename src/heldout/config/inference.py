"""How sure the conclusions must be."""

from typing import Literal

from pydantic import Field

from heldout.config.section import Section


class InferenceConfig(Section):
    """Intervals and tests."""

    level: float = Field(0.95, gt=0.5, lt=1, description="The intervals' confidence level.")
    resamples: int = Field(2000, ge=100, le=1_000_000, description="Resamples of the test units.")
    correction: Literal["holm", "bonferroni", "bh", "none"] = Field(
        "holm", description="The correction for several tests."
    )
    alternative: Literal["two-sided", "greater", "less"] = Field(
        "two-sided", description="`greater` asks only whether the first model is better."
    )
    metrics: list[str] = Field([], description="Metrics of your own, as `module.function`.")
