"""CPU time of the sweep against GridSearchCV, with the same grids and folds, on one thread.

python scripts/bench_sweep.py --rows 569 5000      generated tables with 30 columns
python scripts/bench_sweep.py --csv FILE --target COLUMN --only knn svm
python scripts/bench_sweep.py --rows 5000 --halving
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.learners.algorithm import load
from heldout.protocol.algorithms import resolve_algorithms
from heldout.protocol.model import refit
from heldout.protocol.partition import partition
from heldout.protocol.selection import rank
from heldout.protocol.sweep import sweep
from heldout.stats.metrics import primary_metric

SEEDED = {"random_state": 0}
PENALTIES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
EPOCHS = [5, 10, 20, 30, 40, 60, 80, 100]
NEIGHBOURS = [1, 3, 5, 7, 9, 15, 21, 31, 45, 63]

# By name: the class, its fixed parameters and its grid.
GRIDS = {
    "knn": (
        "neighbors.KNeighborsClassifier",
        {},
        {"n_neighbors": NEIGHBOURS, "weights": ["uniform", "distance"], "p": [1, 2]},
    ),
    "ridge": ("linear_model.Ridge", {}, {"alpha": PENALTIES}),
    "lasso": ("linear_model.Lasso", {}, {"alpha": PENALTIES}),
    "logistic": ("linear_model.LogisticRegression", {"max_iter": 1000}, {"C": PENALTIES}),
    "svm": ("svm.SVC", {}, {"C": [0.1, 1, 10, 100], "gamma": [0.003, 0.01, 0.03, 0.1]}),
    "forest": (
        "ensemble.RandomForestClassifier",
        SEEDED,
        {"n_estimators": [100, 200, 400], "min_samples_leaf": [1, 5]},
    ),
    "boosting": (
        "ensemble.HistGradientBoostingClassifier",
        SEEDED | {"early_stopping": False},
        {"learning_rate": [0.03, 0.1], "max_iter": [25, 50, 100, 200]},
    ),
    "sgd": ("linear_model.SGDClassifier", SEEDED | {"tol": None}, {"max_iter": EPOCHS}),
    "mlp": ("neural_network.MLPClassifier", SEEDED, {"max_iter": EPOCHS}),
}
REGRESSORS = ("ridge", "lasso")

LARGE_GRIDS = {
    "svm": {"C": np.logspace(-2, 3, 9), "gamma": np.logspace(-4, 0, 9)},
    "tree": {
        "max_depth": [2, 3, 4, 6, 8, 12, 16, 24, None],
        "min_samples_leaf": [1, 2, 3, 5, 8, 13, 21, 34, 55],
    },
    "boosting": {
        "learning_rate": [0.01, 0.03, 0.1, 0.3],
        "max_leaf_nodes": [4, 12, 31],
        "min_samples_leaf": [5, 20, 60],
    },
}


def generated(rows, regression=False, seed=0):
    make = make_regression if regression else make_classification
    noise = {"noise": 20, "effective_rank": 10} if regression else {"flip_y": 0.05}
    x, y = make(rows, 30, n_informative=10, random_state=seed, **noise)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def timed_sweep(frame, target, entry, method="cv", regression=False):
    task = {"task": "regression"} if regression else {}
    selection = {"method": method, "metric": "mse" if regression else "accuracy"}
    data = {"path": "in memory", "target": target} | task
    config = parse_config({"data": data, "selection": selection, "algorithms": {"it": entry}})
    parts = partition(collect(config, frame), config)[0]
    metric = primary_metric(selection["metric"], parts.test.schema.target)
    algorithm = resolve_algorithms(config, parts.development).algorithms["it"]
    start = time.process_time()
    found = rank(algorithm, sweep(algorithm, parts.development, metric), metric)
    return time.process_time() - start, found, algorithm, parts, metric


def race(name, frame, target):
    path, params, grid = GRIDS[name]
    regression = name in REGRESSORS
    entry = {"estimator": f"sklearn.{path}", "params": params, "grid": grid}
    # Neither side pays for its imports.
    timed_sweep(generated(100, regression), "y", entry, "holdout", regression)
    ours, found, _, parts, _ = timed_sweep(frame, target, entry, "cv", regression)
    table, splits = parts.development.table, parts.development.splits
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("model", load(f"sklearn.{path}")(**params))]),
        [{f"model__{key}": [v] for key, v in c.params.items()} for c in found.candidates],
        scoring="neg_mean_squared_error" if regression else "accuracy",
        cv=[(split.fit, split.score) for split in splits],
        refit=False,
    )
    start = time.process_time()
    scores = np.abs(search.fit(table.x, table.y).cv_results_["mean_test_score"])
    theirs = time.process_time() - start
    gap = np.abs([c.score for c in found.candidates] / scores - 1).max()
    print(f"  {name:9}{ours:9.3f} s{theirs:9.2f} s{theirs / ours:8.1f}×{gap:12.1e}", flush=True)


def halve(name, rows, samples=3):
    """Means over independent tables, since one table's gap is mostly noise."""
    results = []
    for seed in range(samples):
        for search in ("grid", "halving"):
            entry = {"preset": name, "grid": LARGE_GRIDS[name], "search": search}
            frame = generated(rows, seed=seed)
            seconds, found, algorithm, parts, metric = timed_sweep(frame, "y", entry, "holdout")
            best = found.candidates[found.best]
            model = refit(algorithm, best.params, parts.development)
            results.append(
                (seconds, best.score, metric.score(parts.test.y, model.predict(parts.test)))
            )
    grid, halving = np.reshape(results, (samples, 2, 3)).mean(axis=0)
    print(
        f"  {name:9}{len(found.candidates)} settings, {grid[0]:.1f} s against {halving[0]:.1f} s "
        f"({grid[0] / halving[0]:.1f}×); accuracy given up: {grid[1] - halving[1]:.4f} on the "
        f"holdout, {grid[2] - halving[2]:.4f} on test rows",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[569, 5000])
    parser.add_argument("--csv", help="a table of numbers and a class, instead of generated ones")
    parser.add_argument("--target")
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--halving", action="store_true", help="halving against the whole grid")
    options = parser.parse_args()
    names = options.only or (LARGE_GRIDS if options.halving else GRIDS)
    for source in [options.csv] if options.csv else options.rows:
        print(
            source if options.halving else f"{source!s:15}heldout  GridSearchCV  ratio  largest gap"
        )
        for name in names:
            if options.halving:
                halve(name, source)
            elif not options.csv:
                race(name, generated(source, name in REGRESSORS), "y")
            elif name not in REGRESSORS:
                race(name, pd.read_csv(source), options.target)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
