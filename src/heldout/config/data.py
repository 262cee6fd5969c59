"""Where the table comes from, and what its columns mean."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, FiniteFloat, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from heldout.config.registries import COLUMN_KINDS, READERS, TASKS
from heldout.config.section import Name, Names, Section


class DataConfig(Section):
    """The table and the roles of its columns."""

    path: str | None = Field(None, description="The table's file, relative to the study.")
    dataset: str | None = Field(None, description="A data set that scikit-learn ships.")
    generator: str | None = Field(None, description="A generator of simulated rows.")
    rows: int = Field(500, ge=1, description="How many rows the generator draws.")
    params: dict[str, Any] = Field({}, description="The generator's parameters.")
    target: Names = Field([], description="The column to predict, or a list of several.")
    task: Annotated[str, AfterValidator(TASKS.validate)] | None = Field(
        None,
        description=f"`{'`, `'.join(TASKS)}`, or your own as `module.object`. Inferred from the "
        "target when left out.",
    )
    positive: Name | None = Field(None, description="The class that counts as a case.")
    group: Literal[False] | Name | list[Name] | None = Field(
        None,
        description="The column of subjects, kept whole, or several that mark them together; "
        "`false` says that the rows are independent.",
    )
    group_pattern: str | None = Field(
        None,
        description="A regular expression for the part of the `group` column that names the "
        "subject: `(.*)_` takes 301 from 301_2.",
    )
    group_fill_down: bool = Field(
        False, description="Whether a blank in the `group` column means the same as the cell above."
    )
    group_rows: int | None = Field(
        None,
        ge=2,
        description="Without a column of subjects: every so many consecutive rows are one group.",
    )
    time: Name | None = Field(None, description="The column by which earlier rows predict later.")
    split: Name | None = Field(None, description="A column of train / holdout / test.")
    drop: Names = Field([], description="Columns that are not features.")
    # Format 1 drew the test rows by these columns. The rows file has taken their place.
    drawn_by: SkipJsonSchema[Names] = Field([])
    types: dict[Name, Annotated[str, AfterValidator(COLUMN_KINDS.validate)]] = Field(
        {},
        description=f"By column, `{'`, `'.join(COLUMN_KINDS)}` or your own as `module.object`, "
        "where the inferred type is wrong. A column named here is a feature even if it looks like "
        "an identifier.",
    )
    missing: dict[Name, Names] | Names | None = Field(
        None,
        union_mode="left_to_right",
        description="The cells that mean no value, such as `[NA, -999]`. Left out: `NA`, `N/A`, "
        "`NaN`, `NULL` and `?`. With `[]`, these are ordinary categories. By column, as in "
        "`{ozone: [-999]}`, they add to that list, whose own key is then `'*'`.",
    )
    replace: dict[Name, dict[Name, Name]] | None = Field(
        None, description="By column, what to read in place of a cell, as in `{crp: {ND: 0}}`."
    )
    units: dict[Name, dict[Name, FiniteFloat]] | None = Field(
        None,
        description="By column with several units, the factor for each, as in "
        "`{weight: {kg: 1, lb: 0.4536}}`.",
    )
    exact_labels: Names = Field(
        [], description="Columns in which labels that differ in case or spacing are kept apart."
    )
    repeats: Literal["together", "independent"] | None = Field(
        None,
        description="Whether rows with the same features stay in one part. Left out: `together`, "
        "unless there are so few distinct values that repeats are expected by chance.",
    )
    labels: str | None = Field(None, description="A second file with more columns of the rows.")
    join: Literal[False] | Name | tuple[Name, Name] | None = Field(
        None,
        description="The column that pairs the rows of the two files, or its name in each, as in "
        "`[sample, SampleID]`; `false` pairs them by position. Left out: the identifiers that both "
        "files hold, else position.",
    )
    reader: Annotated[str, AfterValidator(READERS.validate)] | None = Field(
        None,
        description=f"`{'`, `'.join(READERS)}`, or a function from a path to a DataFrame, such as "
        "`pandas.read_json`. Left out: chosen by the file's extension.",
    )
    header: bool | None = Field(None, description="Without one, columns are named 1, 2, ...")
    skip: int | None = Field(None, ge=0, description="Lines above the table. Inferred if left out.")
    header_rows: int | None = Field(
        None,
        ge=1,
        description="The row of names and the rows between it and the data: 3 for Qualtrics. "
        "Inferred if left out.",
    )
    footer_rows: int | None = Field(
        None, ge=0, description="Rows of summaries or remarks below the data. Inferred if left out."
    )
    transpose: bool | None = Field(
        None, description="Whether the samples are in columns. Inferred if left out."
    )
    sheet: Name | None = Field(
        None,
        description="A workbook's sheet, an AnnData layer or an object in an R file, by name or "
        "from 1.",
    )
    catalog: str | None = Field(None, description="The `.sas7bcat` file of a SAS table's labels.")
    delimiter: str | None = Field(
        None, description="One character, `tab` or `space`. Inferred when left out."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, which settles whether 1,234 is above a thousand."
    )
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is in February.")
    year_first: bool | None = Field(None, description="Whether 19-01-06 is in 2019.")
    last_year: int | None = Field(
        None,
        ge=1000,
        description="The latest year that two digits can mean. Inferred when left out.",
    )
    encoding: str = Field("cp1252", description="The encoding of text files that are not Unicode.")

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str) -> str:
        character = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
        if len(character) != 1 or not character.isascii() or character in '"\r\n':
            raise ValueError(f"{given!r} cannot separate cells.\nGive one character, such as ';'.")
        return character

    @field_validator("group_pattern")
    @classmethod
    def _a_pattern(cls, given: str | None) -> str | None:
        try:
            re.compile(given or "")
        except re.error as error:
            problem = f"{given!r} is not a regular expression ({error})."
            raise ValueError(f"{problem}\nCorrect it: `(.*)_` takes 301 from 301_2.") from None
        return given

    @model_validator(mode="after")
    def _one_grouping(self) -> Self:
        if self.group_rows and self.group_columns:
            raise ValueError("`group` and `group_rows` each give groups.\nKeep one of them.")
        if self.group_fill_down and not self.group_columns:
            raise ValueError("`group_fill_down` fills a column.\nName it as `group`.")
        if self.group_pattern and len(self.group_columns) != 1:
            raise ValueError("`group_pattern` takes part of one column.\nName it as `group`.")
        return self

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = [key for key in ("path", "dataset", "generator") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(f"{' and '.join(sources)} each name a table.\nKeep one of them.")
        if self.join and not self.labels:
            raise ValueError("`join` pairs the rows of two files.\nName the second as `labels`.")
        return self

    @property
    def group_columns(self) -> list[str]:
        return [self.group] if isinstance(self.group, str) else self.group or []

    @property
    def markers(self) -> list[str] | None:
        """The cells that mean no value in any column; None stands for the usual ones."""
        return self.missing.get("*") if isinstance(self.missing, dict) else self.missing

    @property
    def replacements(self) -> dict[str, dict[str, str]]:
        """`replace`, with a blank for each column's own entries under `missing`."""
        own = self.missing if isinstance(self.missing, dict) else {}
        given = self.replace or {}
        return {
            name: dict.fromkeys(own.get(name, ()), "") | given.get(name, {})
            for name in (*own, *given)
            if name != "*"
        }

    @property
    def files(self) -> list[str]:
        """Every file that the table is read from."""
        return [file for file in (self.path, self.labels, self.catalog) if file]

    @property
    def role_columns(self) -> list[str]:
        """The columns that are named as target, group, time or split."""
        return [name for name in (*self.target, *self.group_columns, self.time, self.split) if name]

    @property
    def join_columns(self) -> tuple[str, ...]:
        """What `join` calls the identifiers in `path` and in `labels`; empty if it names none."""
        return (self.join, self.join) if isinstance(self.join, str) else self.join or ()
