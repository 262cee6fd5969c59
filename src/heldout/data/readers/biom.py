"""BIOM tables, as JSON or HDF5: the samples' names and metadata, then a column for each taxon."""

from collections.abc import Collection
from pathlib import Path

from heldout.config.data import DataConfig
from heldout.data.layout.sample_names import SAMPLE
from heldout.data.limits import refuse_oversize
from heldout.data.raw import RawTable, from_frame
from heldout.data.readers import Reader


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    import pandas as pd
    from biom import load_table
    from biom.exception import BiomException

    try:
        table = load_table(str(path))
    except (BiomException, TypeError, KeyError) as error:
        raise ValueError(error) from None
    refuse_oversize(*table.shape[::-1])
    samples = pd.DataFrame({SAMPLE: table.ids()})
    metadata = pd.DataFrame([dict(each or {}) for each in table.metadata() or ()])
    counts = pd.DataFrame(table.matrix_data.T.toarray(), columns=table.ids("observation"))
    return from_frame(pd.concat([samples, metadata, counts], axis=1))


BIOM = Reader((".biom",), _read, module="biom", extra="biom")
