"""Where the table comes from, and what its columns mean."""

from typing import Any, Literal

from pydantic import Field

from heldout.config.section import Name, Names, Section

Task = Literal["binary", "multiclass", "multilabel", "regression"]


class DataConfig(Section):
    """The table and the roles of its columns."""

    path: str | None = Field(None, description="The table's file, relative to the study.")
    dataset: str | None = Field(None, description="A data set that scikit-learn ships.")
    generator: str | None = Field(None, description="A generator of simulated rows.")
    rows: int = Field(500, ge=1, description="How many rows the generator draws.")
    params: dict[str, Any] = Field({}, description="The generator's parameters.")
    target: Names = Field([], description="The column to predict, or a list of several.")
    task: Task | None = Field(None, description="Inferred from the target when left out.")
    positive: Name | None = Field(None, description="The class that counts as a case.")
    group: Literal[False] | Name | None = Field(
        None, description="The column of subjects, kept whole; `false` says that there is none."
    )
    time: Name | None = Field(None, description="The column by which earlier rows predict later.")
    split: Name | None = Field(None, description="A column of train / holdout / test.")
    drop: Names = Field([], description="Columns that are not features.")
    header: bool | None = Field(None, description="Without one, columns are named 1, 2, ...")

    @property
    def files(self) -> list[str]:
        """Every file that the table is read from."""
        return [self.path] if self.path else []
