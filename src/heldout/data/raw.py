"""Named columns of cells, as every format yields them, before they have a type."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, islice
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

_PIECE_CELLS, _BLOCK_PIECES = 2**13, 2**8
_COULD_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}").fullmatch


@dataclass(frozen=True)
class RawTable:
    """`nominal` names the columns that the source itself declares to be categories.

    `nested` names those that held lists or records, and are left empty. `ragged` holds, by row,
    the error for a line that does not fit the table, unless it turns out to be a remark.
    """

    names: list[str]
    columns: list[Cells]
    nominal: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    nested: tuple[str, ...] = ()
    ragged: dict[int, HeldoutError] = field(default_factory=dict)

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
    """A typed value as a text file would hold it; a duration in days."""
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, timedelta):
        value = value.total_seconds() / 86_400
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value)


def spell_unmistakably(value: object) -> str:
    """The number 1.234 must not become a thousand where text beside it has decimal commas."""
    text = spell(value)
    return f"{text}0" if not isinstance(value, str) and _COULD_BE_THOUSANDS(text) else text


def texts(cells: Cells) -> list[str]:
    if isinstance(cells, np.ndarray):
        return list(map(spell, cells.tolist()))
    return [cell.strip() for cell in cells.to_pylist()]


def text_columns(rows: Iterable[Sequence[str]], width: int) -> list[Cells]:
    """Rows pass into Arrow a few at a time, since Python's strings take several times the space."""
    rest, step = iter(rows), 1 + _PIECE_CELLS // width
    cells = iter(lambda: list(chain.from_iterable(islice(rest, step))), [])
    pieces = (pa.array(piece, pa.string()) for piece in cells)
    blocks, count = [], 0
    while block := list(islice(pieces, _BLOCK_PIECES)):
        blocks.append(unstacked(pa.concat_arrays(block), width))
        refuse_oversize(count := count + len(blocks[-1][0]), width)
    if len(blocks) <= 1:
        return blocks[0] if blocks else [pa.array([], pa.string())] * width
    return [pa.chunked_array(chunks) for chunks in zip(*blocks, strict=True)]


def unstacked(cells: Cells, width: int) -> list[Cells]:
    """The columns of cells that are given row after row."""
    rows = len(cells) // width
    by_column = cells.take(np.arange(len(cells), dtype=np.int32).reshape(rows, width).T.ravel())
    return [by_column.slice(column * rows, rows) for column in range(width)]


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
    nested = []
    for index in sorted(set(range(len(names))) - set(columns)):
        try:
            columns[index] = _spelled(frame.iloc[:, index])
        except (TypeError, NotImplementedError):
            columns[index] = np.full(len(frame), np.nan)
            nested.append(names[index])
    nominal = frozenset(name for name, t in zip(names, types, strict=True) if t.name == "category")
    return RawTable(
        names, [columns[index] for index in range(len(names))], nominal, nested=tuple(nested)
    )


def _spelled(series: "pd.Series[Any]") -> Cells:
    if series.dtype.kind == "f":
        return series.to_numpy(float, na_value=np.nan)
    if series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400
    codes, values = series.factorize()
    spelled = [*map(spell_unmistakably, values), ""]
    return pa.array(spelled, pa.string()).take(codes % len(spelled))
