# Snakemake defines `snakemake`.
# ruff: noqa: F821
from sklearn.datasets import load_diabetes

load_diabetes(as_frame=True, scaled=False).frame.to_csv(snakemake.output[0], index=False)
