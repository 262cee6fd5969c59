"""A raw DataFrame's columns, read as the study read its table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from heldout.data.columns.category import find_label
from heldout.data.columns.date import days, is_day_first, looks_like_date
from heldout.data.frames import UNSEEN
from heldout.data.names import Lookup, tidy
from heldout.data.numbers import NO_NUMBER, decimal_mark, number
from heldout.data.raw import distinct_names, spell
from heldout.protocol.fitting.preprocessing import typed_labels
from heldout.stats.arrays import Array

KINDS = ("number", "date", "category")
# pandas reads these as missing, while in a study they can be categories.
LOST_BY_PANDAS = ("None", "NA", "N/A", "n/a", "null", "NULL")


@dataclass(frozen=True, repr=False)
class FrameReader:
    """`strays` are the words that the study met among a column's numbers, and took as missing.

    `from_text` says that the study read a file in which pandas would lose some labels.
    """

    kinds: dict[str, str]
    categories: dict[str, tuple[str, ...]]
    strays: dict[str, tuple[str, ...]]
    missing: tuple[str, ...]
    decimal: str | None
    day_first: bool | None
    from_text: bool

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = self._select(frame).infer_objects()
        pairs = zip(self.kinds.values(), frame.dtypes, strict=True)
        plain = np.array([kind == "number" and dtype.kind in "fiu" for kind, dtype in pairs])
        values = np.full(frame.shape, np.nan)
        values[:, plain] = frame.loc[:, plain].to_numpy(float, na_value=np.nan)
        for index in np.flatnonzero(~plain).tolist():
            if (name := frame.columns[index]) not in self.categories:
                values[:, index] = self._parse(name, frame[name])
        markers = [value for value in map(number, self.missing) if value is not None]
        values[np.isin(values, [np.inf, -np.inf, *markers])] = np.nan
        read = pd.DataFrame(values, columns=frame.columns, copy=False)
        for name in self.categories:
            read[name] = pd.Series(self._labels(name, frame[name]), dtype=object)
        return read

    def _select(self, frame: pd.DataFrame) -> pd.DataFrame:
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        headings: list[Any] = list(frame.columns)
        if self.from_text and headings == list(range(len(headings))):
            # Without a header, pandas numbers the columns from 0 and a study from 1.
            headings = [number + 1 for number in headings]
        exact, unmangled = Lookup(distinct_names(headings)), None
        positions = {name: exact.get(name) for name in self.kinds}
        for name in [name for name, position in positions.items() if position is None]:
            unmangled = unmangled or Lookup(distinct_names(map(_unmangled, headings)))
            positions[name] = unmangled.get(name)
        if absent := [name for name, position in positions.items() if position is None]:
            raise ValueError(f"The rows lack the column(s) {', '.join(map(repr, absent[:10]))}.")
        return frame.take(np.array([*positions.values()]), axis=1).set_axis([*self.kinds], axis=1)

    def _parse(self, name: str, column: pd.Series[Any]) -> Array:
        if column.dtype.kind == "m":
            return np.asarray(column.dt.total_seconds() / 86_400)
        codes, cells = column.factorize()
        texts = [tidy(spell(cell)) for cell in cells]
        if self.kinds[name] == "date":
            dated = [
                t if looks_like_date(t) or (t.isdigit() and len(t) == 8) else "" for t in texts
            ]
            values = days(dated, is_day_first(name, texts, self.day_first))
        else:
            decimal = decimal_mark(texts) or self.decimal
            if not decimal and any("," in t and number(t, ",") is not None for t in texts):
                raise ValueError(f"In column {name!r}, a comma could mark decimals or thousands.")
            values = np.array([number(text, decimal or ".") for text in texts], dtype=float)
        gaps = {"None", *self.missing, *self.strays.get(name, ())}
        for index, text in enumerate(texts):
            if text in gaps or text.casefold() in NO_NUMBER:
                values[index] = np.nan
            elif np.isnan(values[index]):
                raise ValueError(f"Column {name!r} should hold {self.kinds[name]}s, not {text!r}.")
        return np.asarray(np.append(values, np.nan)[codes])

    def _labels(self, name: str, column: pd.Series[Any]) -> Array:
        known, (codes, cells) = self.categories[name], column.factorize()
        texts, typed = [tidy(spell(cell)) for cell in cells], typed_labels(known)
        by_value = dict(zip(typed.tolist(), known, strict=True))
        numbered = typed.dtype.kind in "iuf"
        gaps = {"", *self.missing}.difference(known)
        labels: list[Any] = []
        for cell, text, index in zip(cells, texts, find_label(known, texts), strict=True):
            if text in gaps or (numbered and text.casefold() in NO_NUMBER):
                labels.append(np.nan)
            else:
                labels.append(by_value.get(cell, UNSEEN) if index is None else known[index])
        lost = [label for label in LOST_BY_PANDAS if self.from_text and label in known]
        return np.asarray(np.array([*labels, lost[0] if lost else np.nan], dtype=object)[codes])


def _unmangled(heading: object) -> str:
    """A blank or repeated heading as the file had it, before pandas made it unique."""
    return re.sub(r"^Unnamed: \d+$|\.\d+$", "", str(heading))
