"""AnnData files: the observations' names and annotations, then a column for each variable."""

import warnings
from collections.abc import Collection
from pathlib import Path

from heldout.config.data import DataConfig
from heldout.data.layout.sample_names import SAMPLE
from heldout.data.limits import refuse_oversize
from heldout.data.raw import RawTable, from_frame
from heldout.data.readers import Reader, named_sheet


def _read(path: Path, config: DataConfig, expected: Collection[str]) -> RawTable:
    import h5py
    import pandas as pd
    from anndata.io import read_elem
    from scipy.sparse import issparse

    with h5py.File(path) as file, warnings.catch_warnings(action="ignore"):
        if not {"obs", "var"} <= set(file):
            raise ValueError("it is not an AnnData file.")
        obs, var = (pd.DataFrame(read_elem(file[key])) for key in ("obs", "var"))
        refuse_oversize(len(obs), len(var))
        matrices = {"X": file["X"]} if "X" in file else {}
        matrices |= dict(file.get("layers", {}))
        matrix = read_elem(matrices[named_sheet(list(matrices), config.sheet or "X", "layer")])
    values = pd.DataFrame(matrix.toarray() if issparse(matrix) else matrix, columns=var.index)
    annotations = obs.reset_index(
        drop=obs.index.name in obs.columns,
        names=obs.index.name or ("obs_names" if SAMPLE in obs.columns else SAMPLE),
    )
    return from_frame(pd.concat([annotations, values], axis=1))


ANNDATA = Reader((".h5ad",), _read, module="anndata", extra="anndata")
