"""How sure the conclusions must be."""

from typing import Literal

from pydantic import Field

from heldout.config.section import Section


class InferenceConfig(Section):
    """Intervals and tests."""

    level: float = Field(0.95, gt=0.5, lt=1, description="The intervals' confidence level.")
    interval: Literal["score", "percentile", "bca"] = Field(
        "score",
        description="`score` keeps its level on small, rare and near-perfect test sets. The "
        "bootstrap's `percentile` and `bca` do not. `nested` always uses Nadeau–Bengio.",
    )
    resamples: int = Field(
        2000, ge=100, le=1_000_000, description="Draws of a bootstrap or a permutation test."
    )
    correction: Literal["holm", "bonferroni", "bh", "none"] = Field(
        "holm", description="The correction for several tests."
    )
    correct_for_looks: bool = Field(
        True, description="Multiply p-values by the number of evaluations made on these data."
    )
    alternative: Literal["two-sided", "greater", "less"] = Field(
        "two-sided",
        description="`greater` asks only whether a model is better than chance, and the first of "
        "a pair better than the second; `less`, whether the first is worse.",
    )
    metrics: list[str] = Field([], description="Metrics of your own, as `module.function`.")
