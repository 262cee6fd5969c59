# Snakemake defines `snakemake`.
# ruff: noqa: F821
import json
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

chosen = json.loads(Path(snakemake.input.summary).read_text())["chosen"]
tested = pd.read_csv(snakemake.input.predictions).query("algorithm == @chosen")
figure = Figure(layout="constrained")
axes = figure.subplots()
for outcome, rows in tested.groupby("truth"):
    axes.hist(rows.score_yes, bins=10, range=(0, 1), alpha=0.6, label=outcome)
axes.set(xlabel=f"Risk predicted by {chosen}", ylabel="Test rows")
axes.legend(title="Worsened")
figure.savefig(snakemake.output[0], dpi=150)
