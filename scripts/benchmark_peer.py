"""The script that a user would write without heldout. scripts/benchmark.py runs it."""

import json
import pickle
import time
from pathlib import Path
from pydoc import locate

import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import accuracy_score, balanced_accuracy_score, matthews_corrcoef
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

plan = pickle.loads(Path("peer.pickle").read_bytes())
frame = pd.read_csv("table.csv")
y = pd.factorize(frame.pop(plan["target"]), sort=True)[0]
x = frame.to_numpy(dtype=float)
known, test = plan["known"], plan["test"]

start, searches = time.perf_counter(), {}
for name, entry in plan["algorithms"].items():
    model = locate(entry["estimator"])(**entry.get("params", {}))
    grid = {f"model__{key}": values for key, values in entry["grid"].items()}
    pipeline = Pipeline([("scale", StandardScaler()), ("model", model)])
    search = GridSearchCV(pipeline, grid, scoring="accuracy", cv=plan["folds"], n_jobs=2)
    searches[name] = search.fit(x[known], y[known])
seconds = time.perf_counter() - start

for search in searches.values():
    pairs = (y[test], search.predict(x[test]))
    for metric in (accuracy_score, balanced_accuracy_score, matthews_corrcoef):
        # The percentile method is SciPy's quickest: its default adds a jackknife.
        bootstrap(pairs, metric, paired=True, n_resamples=2000, method="percentile", rng=0)

print(json.dumps({"search": seconds, "best": {n: s.best_score_ for n, s in searches.items()}}))
