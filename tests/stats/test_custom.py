import sys

import pytest
from sklearn import metrics as sk

from heldout.config.inference import InferenceConfig
from heldout.errors import HeldoutError
from heldout.stats.inference import estimate
from heldout.stats.metrics import primary_metric

OWN = """
def cost(truth, predicted):
    return (5 * (truth > predicted) + (truth < predicted)).mean()

def spread(truth, p):
    return p.std()
spread.needs, spread.higher_is_better = "probabilities", False

def count(truth, predicted):
    return len(truth)

def broken(truth, predicted):
    return truth
"""


@pytest.fixture(autouse=True)
def _own_module(tmp_path, monkeypatch):
    (tmp_path / "own_metrics.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("own_metrics", None)


@pytest.mark.parametrize(
    ("kind", "path", "higher", "needs"),
    [
        ("binary", "own_metrics.cost", False, "labels"),
        ("binary", "own_metrics.spread", False, "probabilities"),
        ("multiclass", "sklearn.metrics.cohen_kappa_score", True, "labels"),
        ("multiclass", "sklearn.metrics.top_k_accuracy_score", True, "scores"),
        ("multilabel", "sklearn.metrics.hamming_loss", False, "labels"),
        ("multi-output", "sklearn.metrics.median_absolute_error", False, "labels"),
        ("regression", "sklearn.metrics.mean_poisson_deviance", False, "labels"),
    ],
)
def test_direction_and_needs_are_found(make, kind, path, higher, needs):
    metric = primary_metric(path, make(kind)[1])
    assert (metric.higher_is_better, metric.needs) == (higher, needs)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("own_metrics.absent", "cannot be loaded"),
        ("own_metrics.broken", "return a number"),
        ("own_metrics.count", "higher_is_better"),
    ],
)
def test_mistakes_show_before_any_fit(make, path, message):
    with pytest.raises(HeldoutError, match=message):
        primary_metric(path, make()[1])


@pytest.mark.parametrize("rows", [60, 600])
def test_an_own_metric_gets_much_the_interval_of_its_built_in_twin(make, rows):
    evaluation, target = make(rows=rows)
    path = "sklearn.metrics.accuracy_score"
    found = estimate([evaluation], "m0", target, path, InferenceConfig(), 1)
    own, built_in = found.scores["m0"][path], found.scores["m0"]["accuracy"]
    assert own.value == sk.accuracy_score(evaluation.truth, evaluation.predictions["m0"].predicted)
    assert own.high - own.low == pytest.approx(built_in.high - built_in.low, rel=0.2)
    assert found.headline_test.p < 0.05
