"""Race the bootstrap against `scipy.stats.bootstrap`: percentile intervals, one thread, CPU time.

python scripts/bench_bootstrap.py [RESAMPLES]
"""

import sys
import time

import numpy as np
from scipy import stats
from sklearn import metrics as sk
from threadpoolctl import threadpool_limits

from heldout.config.inference import InferenceConfig
from heldout.stats.bootstrap import percentile, resample
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import Evaluation, Predictions, Target
from heldout.stats.scoring import Evaluator
from heldout.stats.units import Units

BINARY, NUMERIC = Target("binary", ("y",), ("0", "1")), Target("regression", ("y",))
SCIKIT_LEARN = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "auroc": sk.roc_auc_score,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
}


def confusion(y, d, axis):
    n, cases, calls, tp = y.shape[axis], y.sum(axis), d.sum(axis), (y & d).sum(axis)
    tn = n - cases - calls + tp
    mcc = (n * tp - cases * calls) / np.sqrt(1.0 * cases * calls * (n - cases) * (n - calls))
    return np.array([(tp + tn) / n, (tp / cases + tn / (n - cases)) / 2, mcc])


def auroc(y, scores, axis):
    m = y.sum(axis)
    wins = (stats.rankdata(scores, axis=axis) * y).sum(axis) - m * (m + 1) / 2
    return np.array([wins / (m * (y.shape[axis] - m))])


def errors(y, d, axis):
    error = y - d
    mse = (error * error).mean(axis)
    return np.array([np.sqrt(mse), np.abs(error).mean(axis), 1 - mse / y.var(axis)])


def races(rows):
    """The metrics, target, truth, predictions, and the statistic vectorised by hand."""
    rng = np.random.default_rng(rows)
    y, noise, z = rng.random(rows) < 0.4, *rng.normal(size=(2, rows))
    model = Predictions(y + noise > 0.5, y + noise)
    yield ("accuracy", "balanced_accuracy", "mcc"), BINARY, y, model, confusion
    yield ("auroc",), BINARY, y, model, auroc
    yield ("rmse", "mae", "r2"), NUMERIC, z + noise, Predictions(z), errors


def timed(work, *arguments):
    """The result, and the least CPU time of as many runs as fit in a second."""
    times = []
    while sum(times) < 1:
        start = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - start)
    return np.array(result), min(times)


def race(names, target, truth, model, vectorised, resamples):
    metrics = [primary_metric(name, target) for name in names]

    def ours():
        (draws,) = resample(metrics, truth, [model], np.arange(len(truth)), resamples, 0)
        return [percentile(parts[0]).bounds(0.95) for parts in draws]

    def default():
        units = Units("row", np.arange(len(truth)))
        evaluation = Evaluation(truth, units, units.ids, {}, "", 0)
        scorer = Evaluator([evaluation], target, InferenceConfig(), 0)
        return [scorer.score(metric, [model]).moments.offsets(0.95) for metric in metrics]

    def scikit_learn(y, output):
        return [SCIKIT_LEARN[name](y, output) for name in names]

    def scipy(statistic):
        # Batches that fit the cache are SciPy's quickest setting too.
        options = {"n_resamples": resamples, "batch": max(2**17 // len(truth), 1), "rng": 0}
        data = truth, metrics[0].output(model)
        found = stats.bootstrap(data, statistic, paired=True, method="percentile", **options)
        return np.transpose(found.confidence_interval)

    bounds, seconds = timed(ours)
    cells = [", ".join(names), f"{len(truth):,}", f"{1000 * seconds:.1f} ms"]
    for statistic in (scikit_learn, vectorised):
        theirs, peer = timed(scipy, statistic)
        assert (np.abs(theirs - bounds) < 0.2 * np.diff(bounds)).all(), "the intervals differ"
        cells.append(f"{peer / seconds:,.1f}×")
    return f"| {' | '.join(cells)} | {1000 * timed(default)[1]:.1f} ms |"


def main(resamples=2000):
    peers = "Against scikit-learn's metrics | Against a vectorised statistic"
    print(f"| Metrics | Test rows | Bootstrap | {peers} | Default interval |")
    print("| --- " * 6 + "|")
    with threadpool_limits(1):
        for rows in (200, 20_000):
            for entry in races(rows):
                print(race(*entry, resamples), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
