"""Data frames and matrices that R saved with `saveRDS` or `save`. No R code is run."""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.config.data import DataConfig
from heldout.data.layout.sample_names import ROW_NAME
from heldout.data.limits import refuse_expansion
from heldout.data.names import fold, listing
from heldout.data.raw import RawTable
from heldout.data.readers import Reader, named_sheet
from heldout.data.readers.value_labels import labelled
from heldout.errors import HeldoutError

if TYPE_CHECKING:
    import pandas as pd

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class _Codes:
    """A column that haven read from SPSS, Stata or SAS."""

    values: Any
    labels: dict[Any, str]


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    content = _load(path)
    objects = content if isinstance(content, dict) else {path.stem: content}
    tables = {str(name): t for name, each in objects.items() if (t := _as_frame(each)) is not None}
    if not tables:
        raise HeldoutError(
            "It holds no data frame or matrix.", "In R, save `as.data.frame(...)` of the object."
        )
    wanted = set(map(fold, expected))
    likely = [n for n, table in tables.items() if wanted & {fold(str(c)) for c in table.columns}]
    if config.sheet is not None:
        likely = [named_sheet(list(tables), config.sheet, "object")]
    if len(likely := likely or list(tables)) > 1:
        raise HeldoutError(f"The table could be any of {listing(likely)}.", "Set `data.sheet`.")
    frame = tables[likely[0]]
    return labelled(frame, frame.attrs.pop("labels", {}), config)


def _load(path: Path) -> Any:
    from rdata import conversion, parser

    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    classes = {
        **conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: _moments(_floats(days) * 86_400),
        "POSIXct": lambda seconds, _: _moments(_floats(seconds)),
        "difftime": lambda span, about: _floats(span) * _SECONDS[about["units"][0]] / 86_400,
        "integer64": lambda bits, _: _long_integers(bits),
        "haven_labelled": _codes,
    }
    try:
        data = bytearray()
        with opener(path, "rb") as stream:
            while chunk := stream.read(2**20):
                data += chunk
                refuse_expansion(path, len(data))
        # rdata warns of every class that it leaves as it is, such as a tibble's.
        with warnings.catch_warnings(action="ignore"):
            parsed = parser.parse_data(bytes(data), extension=path.suffix.lower())
            return conversion.convert(parsed, constructor_dict=classes)
    except HeldoutError:
        raise
    except Exception as error:  # rdata has no error of its own for a damaged file.
        raise ValueError(f"{type(error).__name__}: {error}") from None


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _moments(seconds: Any) -> Any:
    import pandas as pd

    return pd.to_datetime(np.round(seconds * 1000), unit="ms").array


def _long_integers(bits: Any) -> Any:
    import pandas as pd

    values = np.asarray(bits, dtype=float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


def _codes(values: Any, about: Attributes) -> _Codes:
    labels = about.get("labels")
    words = {} if labels is None else {code: word for word, code in labels.to_series().items()}
    if np.asarray(values).dtype.kind in "fiu":
        values = _floats(values)
        low, high = about.get("na_range", (np.inf, -np.inf))
        missing = np.isin(values, about.get("na_values", ())) | (low <= values) & (values <= high)
        values = np.where(missing, np.nan, values)
    return _Codes(values, words)


def _data_frame(columns: Mapping[str, Any], about: Attributes) -> "pd.DataFrame":
    from rdata.conversion import dataframe_constructor

    plain = {name: c.values if isinstance(c, _Codes) else c for name, c in columns.items()}
    frame: pd.DataFrame = dataframe_constructor(plain, about)
    frame.attrs["labels"] = {n: c.labels for n, c in columns.items() if isinstance(c, _Codes)}
    return frame


def _as_frame(content: Any) -> "pd.DataFrame | None":
    """Row names become the first column, unless they only number the rows."""
    import pandas as pd

    if not isinstance(content, pd.DataFrame):
        if getattr(content, "ndim", 0) != 2:
            return None
        content = content.to_pandas() if hasattr(content, "to_pandas") else pd.DataFrame(content)
        if isinstance(content.columns, pd.RangeIndex):
            content.columns += 1
    frame: pd.DataFrame = content
    frame.index.name = None if frame.index.dtype.kind in "iu" else ROW_NAME
    return frame


R = Reader((".rds", ".rdata", ".rda"), _read, module="rdata", extra="r")
