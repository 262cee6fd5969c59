from sklearn.datasets import load_diabetes
from snakemake.script import snakemake

load_diabetes(as_frame=True, scaled=False).frame.to_csv(snakemake.output[0], index=False)
