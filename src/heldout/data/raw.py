"""Named columns of cells, as every format yields them, before they have a type."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from heldout.data.limits import refuse_oversize
from heldout.data.names import tidy
from heldout.errors import HeldoutError

if TYPE_CHECKING:
    import pandas as pd

# One column: an Arrow array of text or, where the source has types, a NumPy array of numbers.
Cells = Any


@dataclass(frozen=True)
class RawTable:
    """`nominal` names the columns that the source itself declares to be categories."""

    names: list[str]
    columns: list[Cells]
    nominal: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def distinct_names(headings: Iterable[object]) -> list[str]:
    names, seen = [], Counter[str]()
    for position, heading in enumerate(headings, 1):
        name = first = tidy(str(heading)) or f"unnamed {position}"
        while seen[name]:
            seen[first] += 1
            name = f"{first} ({seen[first]})"
        seen[name] += 1
        names.append(name)
    return names


def spell(value: object) -> str:
    """A typed value as a text file would hold it."""
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value)


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[Cells]:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [pa.array(column, pa.string()) for column in columns]


def from_frame(frame: "pd.DataFrame") -> RawTable:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise HeldoutError(
            f"The table must be a pandas DataFrame, not {type(frame).__name__}.",
            "Read or convert it into one, with named columns.",
        )
    refuse_oversize(*frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names, types = distinct_names(frame.columns), list(frame.dtypes)
    columns: dict[int, Cells] = {}
    for dtype in {t for t in types if isinstance(t, np.dtype) and t.kind in "fiu"}:
        # One block a type: taking 50,000 columns one by one would take seconds.
        alike = [index for index, other in enumerate(types) if other == dtype]
        columns.update(zip(alike, frame.iloc[:, alike].to_numpy().T, strict=True))
    for index in set(range(len(names))) - set(columns):
        columns[index] = _spelled(names[index], frame.iloc[:, index])
    nominal = frozenset(name for name, t in zip(names, types, strict=True) if t.name == "category")
    return RawTable(names, [columns[index] for index in range(len(names))], nominal)


def _spelled(name: str, series: "pd.Series[Any]") -> Cells:
    if series.dtype.kind == "f":
        return series.to_numpy(float, na_value=np.nan)
    if series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400
    try:
        codes, values = series.factorize()
    except (TypeError, NotImplementedError):
        raise HeldoutError(
            f"Column {name!r} holds lists or other nested values.",
            "Spread it over columns of single values, or remove it.",
        ) from None
    return pa.array([*map(spell, values), ""], pa.string()).take(codes % (len(values) + 1))
