# Snakemake defines `snakemake`.
# ruff: noqa: F821
import pandas as pd

raw = pd.read_csv(snakemake.input[0])
cohort = raw[raw.age >= snakemake.params.min_age].copy()
worsened = cohort.pop("target") >= snakemake.params.worse_from
cohort["worsened"] = worsened.map({True: "yes", False: "no"})
cohort.to_csv(snakemake.output[0], index=False)
