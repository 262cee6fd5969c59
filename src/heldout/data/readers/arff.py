"""The ARFF files of Weka and OpenML."""

from collections.abc import Collection
from pathlib import Path

from heldout.config.data import DataConfig
from heldout.data.limits import refuse_oversize
from heldout.data.raw import RawTable, distinct_names, spell, text_columns
from heldout.data.readers import Reader
from heldout.data.readers.delimited import open_text


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    import arff

    try:
        with open_text(path, config) as text:
            content = arff.load(text, return_type=arff.DENSE_GEN)
            names = distinct_names(name for name, _ in content["attributes"])
            rows: list[list[str]] = []
            for row in content["data"]:
                rows.append(list(map(spell, row)))
                refuse_oversize(len(rows), len(names))
    except arff.ArffException as error:
        raise ValueError(error) from None
    kinds = zip(names, content["attributes"], strict=True)
    nominal = frozenset(name for name, (_, kind) in kinds if isinstance(kind, list))
    return RawTable(names, text_columns(rows, len(names)), nominal)


ARFF = Reader((".arff",), _read)
