import numpy as np
import pytest
from scipy import stats

from heldout.config.inference import InferenceConfig
from heldout.stats import bootstrap
from heldout.stats.inference import estimate
from heldout.stats.metrics import metrics_for, primary_metric
from heldout.stats.predictions import Predictions


@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize(("kind", "metric"), [("regression", "mse"), ("binary", "accuracy")])
def test_intervals_match_scipy(make, kind, metric, method):
    evaluation, target = make(kind, rows=100)
    errors = evaluation.truth - evaluation.predictions["m0"].predicted
    losses = errors**2 if metric == "mse" else (errors == 0) * 1.0
    config = InferenceConfig(interval=method, resamples=150_000)
    found = estimate([evaluation], "m0", target, metric, config, 1, only_primary=True).headline
    draws = {"n_resamples": config.resamples, "batch": 5000, "rng": 0}
    expected = stats.bootstrap([losses], np.mean, method=method, **draws)
    slack = 0.0101 if metric == "accuracy" else 0.002
    assert (found.low, found.high) == pytest.approx([*expected.confidence_interval], abs=slack)
    assert found.method == method


def test_batches_change_no_value(make, monkeypatch):
    evaluation, target = make("multiclass")
    models, unit = list(evaluation.predictions.values())[1:], np.arange(80) // 2

    def drawn():
        values = bootstrap.resample(metrics_for(target), evaluation.truth, models, unit, 30, 1)
        table = np.vstack([parts for by_metric in values for parts in by_metric])
        # Batches order the resamples, but each must keep its values together.
        return table[:, np.lexsort(table.round(6))]

    whole = drawn()
    monkeypatch.setattr(bootstrap, "BATCH", 80 * 7)
    monkeypatch.setattr(bootstrap, "MAX_PREPARED", 80 * 9)
    assert drawn() == pytest.approx(whole, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("units", [30, 300])
def test_turned_resamples_give_bounds_as_steady_as_independent_ones(units):
    rng, draws, runs = np.random.default_rng(units), 333, 600
    errors = []
    for _ in range(runs):
        values = rng.normal(size=units)
        weights = np.vstack(list(bootstrap.unit_weights(np.arange(units), draws, rng)))
        assert weights.shape == (draws, units)
        assert (weights.sum(axis=1) == units).all()
        z = (weights @ values / units - values.mean()) / (values.std() / np.sqrt(units))
        errors.append(np.mean(z > stats.norm.isf(0.1)) - 0.1)
    assert np.mean(errors) == pytest.approx(0, abs=0.003)
    assert np.std(errors) == pytest.approx(np.sqrt(0.1 * 0.9 / draws), rel=0.1)


def test_counts_drawn_directly_are_binomial(make):
    evaluation, target = make(rows=2000)
    truth, model = evaluation.truth, evaluation.predictions["m0"]
    metric = primary_metric("accuracy", target)
    pair = [model, Predictions(model.predicted)]
    ((first,), (second,)) = bootstrap.resample([metric], truth, pair, np.arange(2000), 5000, 1)
    p = metric.score(truth, model)
    assert first.std() == pytest.approx(np.sqrt(p * (1 - p) / 2000), rel=0.04)
    assert (first == second).all()


def test_p_is_the_level_at_which_a_bound_touches_zero():
    draws = np.random.default_rng(0).gamma(4, size=50_000) - 1.2
    resampled = bootstrap.bca(draws, 2.7, 4, 8)
    low, _ = resampled.bounds(1 - 2 * resampled.tails()[0])
    assert low == pytest.approx(0, abs=0.01)
