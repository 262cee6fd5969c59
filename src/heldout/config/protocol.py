"""How rows are divided, and how settings are chosen."""

from typing import Literal, Self

from pydantic import Field, model_validator

from heldout.config.section import Section


class PartitionConfig(Section):
    """The shares of train, holdout and test."""

    holdout: float = Field(0.2, ge=0, lt=1, description="Share of rows that choices are made on.")
    test: float = Field(0.2, gt=0, lt=1, description="Share of rows kept for the one evaluation.")
    gap: float = Field(
        0,
        ge=0,
        description="With `data.time`, the span left unused before each later part or fold: "
        "days for dates, otherwise the column's own unit.",
    )

    @model_validator(mode="after")
    def _leave_rows_to_train_on(self) -> Self:
        if self.holdout + self.test >= 1:
            raise ValueError("no rows are left to train on.\nMake holdout + test less than 1.")
        return self


class SelectionConfig(Section):
    """How each algorithm's setting, and then the algorithm, is chosen."""

    method: Literal["holdout", "cv", "nested"] | None = Field(
        None,
        description="`holdout` is quickest. `cv` chooses more steadily. `nested` tests on every "
        "row in turn, for small tables. Left out: `cv`, until the table is large enough for "
        "`holdout`.",
    )
    metric: str | None = Field(
        None,
        description="The primary metric. Left out: `auroc` (binary, multi-label), "
        "`balanced_accuracy` (multiclass) or `rmse`.",
    )
    folds: int | None = Field(
        None,
        ge=2,
        le=1000,
        description="Folds of `cv`, and both loops of `nested`. Left out: 5, or by the table's "
        "size and `effort` if `method` is left out too.",
    )
    repeats: int | None = Field(
        None,
        ge=1,
        le=100,
        description="Repeats of `cv` (1 when left out) or of `nested`'s outer loop (3). "
        "Folds in time are never repeated.",
    )

    @property
    def fold_count(self) -> int:
        return self.folds or 5
