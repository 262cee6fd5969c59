import numpy as np
import pytest
from scipy.special import expit, softmax

from heldout.stats.predictions import BASELINE, Evaluation, Predictions, Target
from heldout.stats.units import Units

TARGETS = {
    "binary": Target("binary", ("y",), ("no", "yes")),
    "multiclass": Target("multiclass", ("y",), ("a", "b", "c", "d")),
    "multilabel": Target("multilabel", ("p", "q", "r"), ("0", "1")),
    "regression": Target("regression", ("y",)),
    "multi-output": Target("regression", ("p", "q", "r")),
}


def _evaluation(kind="binary", rows=80, signals=(1.5, 0.7), seed=0, group=None, time=None):
    """Models `m0`, `m1`, ... with the given signal, and scores rounded so that some tie."""
    rng, target = np.random.default_rng(seed), TARGETS[kind]
    shape = (rows, 3) if len(target.columns) > 1 else (rows,)
    if target.task == "regression":
        truth = rng.normal(size=shape).round(1)
    else:
        truth = rng.permuted(np.indices(shape)[0] % len(target.classes), axis=0)

    def model(signal, noise=1):
        if target.task == "regression":
            return Predictions((signal * truth + noise * rng.normal(size=shape)).round(1) / 2)
        if kind == "multiclass":
            logits = signal * np.eye(4)[truth] + noise * rng.normal(size=(rows, 4))
            return Predictions(logits.argmax(axis=1), softmax(logits, axis=1), True)
        p = expit((signal * (truth - 0.5) + noise * rng.normal(size=shape)).round(1))
        return Predictions((p > 0.5).astype(int), p, True)

    models = {BASELINE: model(0, 0)} | {f"m{k}": model(s) for k, s in enumerate(signals)}
    ids = np.arange(rows) if group is None else group
    units = Units("row" if group is None else "group", ids.astype(np.uint64), time)
    return Evaluation(truth, units, np.arange(1, rows + 1), models, "m0", 4 * rows), target


@pytest.fixture
def make():
    return _evaluation


@pytest.fixture(params=TARGETS)
def kind(request):
    return request.param


@pytest.fixture(autouse=True)
def _quiet_about_undefined_values():
    with np.errstate(all="ignore"):
        yield
