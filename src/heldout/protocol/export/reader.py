"""A raw DataFrame's columns, read as the study read its table."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from heldout.data.columns.pair import pair
from heldout.data.dates import read_dates
from heldout.data.frames import UNSEEN
from heldout.data.labels import match_labels, replaced
from heldout.data.names import Lookup, tidy
from heldout.data.notation import Notation
from heldout.data.numbers import NO_NUMBER, number
from heldout.data.quantities import new_numbers
from heldout.data.raw import distinct_names, spell
from heldout.protocol.fitting.preprocessing import typed_labels
from heldout.stats.arrays import Array

KINDS = ("number", "date", "pair", "category")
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
    notations: dict[str, Notation]
    replacements: dict[str, dict[str, str]]
    from_text: bool

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = self._select(frame).infer_objects()
        plain = np.array([self._is_plain(name, dtype) for name, dtype in frame.dtypes.items()])
        values = np.full(frame.shape, np.nan)
        values[:, plain] = frame.loc[:, plain].to_numpy(float, na_value=np.nan)
        for index in np.flatnonzero(~plain).tolist():
            if self.kinds[name := frame.columns[index]] in ("number", "date"):
                values[:, index] = self._parse(name, frame[name])
        markers = [value for value in map(number, self.missing) if value is not None]
        values[np.isin(values, [np.inf, -np.inf, *markers])] = np.nan
        read = pd.DataFrame(values, columns=frame.columns, copy=False)
        for name in self.categories:
            read[name] = pd.Series(self._labels(name, frame[name]), dtype=object)
        for name in [name for name, kind in self.kinds.items() if kind == "pair"]:
            texts, codes = self._texts(name, frame[name])
            gaps = self._gaps(name, texts, np.array([pair(text)[0] for text in texts]))
            cells = np.where(gaps, np.nan, np.array(texts, dtype=object))
            read[name] = pd.Series(cells[codes], dtype=object)
        return read

    def _is_plain(self, name: Any, dtype: Any) -> bool:
        numbers = self.kinds[name] == "number" and dtype.kind in "fiu"
        return numbers and name not in self.replacements and "" in dict(self.notations[name].units)

    def _texts(self, name: str, column: pd.Series[Any]) -> tuple[list[str], Array]:
        """The distinct cells, of which the last is a blank, and each row's index among them."""
        codes, cells = column.factorize()
        texts = [*(tidy(spell(cell)) for cell in cells), ""]
        return replaced(
            texts, self.replacements[name]
        ) if name in self.replacements else texts, codes

    def _gaps(self, name: str, texts: list[str], values: Array) -> Array:
        """Which cells mean no value. Any other without one is refused."""
        known = {"None", *self.missing, *self.strays.get(name, ())}
        gaps = np.array([text in known or text.casefold() in NO_NUMBER for text in texts])
        for index in np.flatnonzero(np.isnan(values) & ~gaps):
            kind, text = self.kinds[name], texts[index]
            raise ValueError(f"Column {name!r} should hold {kind}s, not {text!r}.")
        return gaps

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
        (texts, codes), notation = self._texts(name, column), self.notations[name]
        if self.kinds[name] == "date":
            values = read_dates(name, texts, notation)[0]
        else:
            decimal = "." if column.dtype.kind == "f" else self.decimal
            values = new_numbers(name, texts, notation, decimal)
        return np.asarray(np.where(self._gaps(name, texts, values), np.nan, values)[codes])

    def _labels(self, name: str, column: pd.Series[Any]) -> Array:
        known, (texts, codes) = self.categories[name], self._texts(name, column)
        numbered = typed_labels(known).dtype.kind in "iuf"
        gaps = {"", *self.missing}.difference(known)
        present = [t for t in texts if not (t in gaps or (numbered and t.casefold() in NO_NUMBER))]
        options, found = [*known, UNSEEN], match_labels(name, known, present)
        labels = {t: options[int(i)] for t, i in zip(present, found, strict=True) if i == i}
        if lost := [label for label in LOST_BY_PANDAS if self.from_text and label in known]:
            labels.setdefault("", lost[0])
        return np.asarray(np.array([labels.get(text, np.nan) for text in texts], object)[codes])


def _unmangled(heading: object) -> str:
    """A blank or repeated heading as the file had it, before pandas made it unique."""
    return re.sub(r"^Unnamed: \d+$|\.\d+$", "", str(heading))
