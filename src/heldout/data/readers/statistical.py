"""The files of SPSS, Stata and SAS. Codes that a file declares to be missing are read as such."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from heldout.config.data import DataConfig
from heldout.data.limits import MAX_ROWS, refuse_oversize
from heldout.data.raw import RawTable
from heldout.data.readers import Reader
from heldout.data.readers.value_labels import labelled

_FUNCTIONS = {".por": "read_por", ".xpt": "read_xport"}
_CLOCK_FORMATS = ("TIME", "DTIME", "MTIME", "HHMM", "MMSS", "TOD")


def _read(function: str, path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    import pyreadstat

    read = getattr(pyreadstat, _FUNCTIONS.get(path.suffix.lower(), function))
    try:
        about = read(path, metadataonly=True)[1]
        refuse_oversize(about.number_rows or 0, about.number_columns)
        frame, about = read(path, row_limit=MAX_ROWS + 1)
        sets = pyreadstat.read_sas7bcat(config.catalog)[1].value_labels if config.catalog else {}
        if clocks := _clocks(about):
            # As times of day, durations would start again after 24 hours.
            seconds = read(path, usecols=clocks, disable_datetime_conversion=True)[0]
            frame[clocks] = seconds[clocks] / 86_400
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from None
    labels = {name: sets[each] for name, each in about.variable_to_label.items() if each in sets}
    return labelled(frame, about.variable_value_labels | labels, config)


def _clocks(about: Any) -> list[str]:
    formats = about.original_variable_types.items()
    return [name for name, form in formats if (form or "").rstrip("0123456789.") in _CLOCK_FORMATS]


def _reader(extra: str, function: str, *suffixes: str) -> Reader:
    return Reader(suffixes, partial(_read, function), module="pyreadstat", extra=extra)


SPSS = _reader("spss", "read_sav", ".sav", ".zsav", ".por")
STATA = _reader("stata", "read_dta", ".dta")
SAS = _reader("sas", "read_sas7bdat", ".sas7bdat", ".xpt")
