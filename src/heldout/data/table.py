"""The typed table that every source becomes."""

from dataclasses import dataclass, field, replace
from typing import Self

from heldout.data.notation import Notation
from heldout.stats.arrays import Array
from heldout.stats.predictions import Target
from heldout.stats.units import Units

TRAIN, HOLDOUT, TEST, EXCLUDED = range(4)
PARTS = ("train", "holdout", "test", "excluded")


@dataclass(frozen=True)
class Feature:
    """One column of `Table.x`. A category is held as its index in the sorted `categories`."""

    name: str
    kind: str = "number"
    categories: tuple[str, ...] = ()
    nominal: bool = False  # The source itself declared it a category.
    # Not kept for the plain numbers of a wide table.
    notation: Notation | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Schema:
    """What the source's columns were taken to mean. `dropped` gives the reason by column.

    Two tables share one of their `marks` when they are substantially the same data. `keyed` names
    the columns behind `Table.key`. With
    `repeats_by_chance`, equal keys do not mean the same row. `notes` say what reading set aside or
    assumed. `strays` holds, by column of numbers or dates, the words that were read as missing,
    each with its first row.
    """

    target: Target
    features: tuple[Feature, ...]
    dropped: dict[str, str] = field(default_factory=dict)
    group: str | None = None
    time: str | None = None
    rows_without_target: tuple[int, ...] = ()
    marks: tuple[str, ...] = ()
    keyed: tuple[str, ...] = ()
    repeats_by_chance: bool = False
    notes: tuple[str, ...] = ()
    strays: dict[str, dict[str, int]] = field(default_factory=dict)
    possible_times: tuple[str, ...] = ()
    # By column, numbers that look like codes for no value.
    missing_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Grouping:
    """One way in which rows might belong together: a code for each row, negative for a blank."""

    columns: tuple[str, ...]
    codes: Array
    identifier: bool = False
    pattern: str | None = None
    fill_down: bool = False

    @property
    def settings(self) -> dict[str, object]:
        """The `data` keys that declare it."""
        group = self.columns[0] if len(self.columns) == 1 else list(self.columns)
        keys = {"group": group, "group_pattern": self.pattern, "group_fill_down": self.fill_down}
        return {key: value for key, value in keys.items() if value}


@dataclass(frozen=True)
class Table:
    """Rows with a target, in an order that their content decides.

    `x` is float64 with NaN for what is missing. `row` counts the source's data rows from 1.
    `key` is a uint64 hash of each row's content, unchanged by row order, file format or
    `data.drop`. `part` is the user's own split. `extra` holds `Config.extra_columns`: floats, or
    fixed-width text. `groupings` are for the checks to examine.

    Only a whole table has the last three. `identifiers` (hashes) and `unused` (the columns that
    are neither features nor targets) help to recognise its rows after an edit, and `kept_part`
    holds the parts that they were then found to have.
    """

    schema: Schema
    x: Array
    y: Array
    row: Array
    key: Array
    units: Units
    part: Array | None = None
    extra: dict[str, Array] = field(default_factory=dict)
    groupings: tuple[Grouping, ...] = ()
    identifiers: tuple[Array, ...] = ()
    unused: dict[str, Array] = field(default_factory=dict)
    kept_part: Array | None = None

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            row=self.row[rows],
            key=self.key[rows],
            units=self.units.take(rows),
            part=None if self.part is None else self.part[rows],
            extra={name: values[rows] for name, values in self.extra.items()},
            groupings=tuple(replace(each, codes=each.codes[rows]) for each in self.groupings),
            identifiers=(),
            unused={},
            kept_part=None,
        )
