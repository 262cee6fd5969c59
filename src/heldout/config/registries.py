"""The tasks, column kinds and readers that `data:` can name. Detection tries them in this order."""

from typing import TYPE_CHECKING

from heldout.registry import Registry

if TYPE_CHECKING:
    from heldout.data.columns import ColumnKind
    from heldout.data.readers import Reader
    from heldout.tasks import Task

TASKS: "Registry[Task]" = Registry(
    "task",
    {
        "binary": "heldout.tasks.binary:BINARY",
        "multiclass": "heldout.tasks.multiclass:MULTICLASS",
        "multilabel": "heldout.tasks.multilabel:MULTILABEL",
        "regression": "heldout.tasks.regression:REGRESSION",
    },
    instance_of="heldout.tasks:Task",
)

COLUMN_KINDS: "Registry[ColumnKind]" = Registry(
    "column type",
    {
        "number": "heldout.data.columns.number:NUMBER",
        "date": "heldout.data.columns.date:DATE",
        "pair": "heldout.data.columns.pair:PAIR",
        "category": "heldout.data.columns.category:CATEGORY",
    },
    instance_of="heldout.data.columns:ColumnKind",
)

READERS: "Registry[Reader]" = Registry(
    "reader",
    {
        "csv": "heldout.data.readers.delimited:DELIMITED",
        "excel": "heldout.data.readers.excel:EXCEL",
        "parquet": "heldout.data.readers.parquet:PARQUET",
        "arff": "heldout.data.readers.arff:ARFF",
        "spss": "heldout.data.readers.statistical:SPSS",
        "stata": "heldout.data.readers.statistical:STATA",
        "sas": "heldout.data.readers.statistical:SAS",
        "r": "heldout.data.readers.r:R",
        "anndata": "heldout.data.readers.h5ad:ANNDATA",
        "biom": "heldout.data.readers.biom:BIOM",
    },
)
