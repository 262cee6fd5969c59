"""Parquet files."""

from collections.abc import Collection
from pathlib import Path

from heldout.config.data import DataConfig
from heldout.data.limits import refuse_expansion, refuse_oversize
from heldout.data.raw import RawTable, from_frame
from heldout.data.readers import Reader


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        refuse_oversize(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        refuse_expansion(path, sum(group.total_byte_size for group in groups))
        return from_frame(file.read().to_pandas(integer_object_nulls=True))


PARQUET = Reader((".parquet", ".pq"), _read)
