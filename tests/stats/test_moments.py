from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from heldout.config.inference import InferenceConfig
from heldout.stats.inference import estimate
from heldout.stats.moments import SamplingMoments
from heldout.stats.predictions import Predictions


def test_without_skewness_it_is_students_interval_and_test():
    sample = np.random.default_rng(0).normal(0.5, size=12)
    moments = SamplingMoments(sample.mean(), stats.sem(sample) ** 2, 0, 0, 0, 11)
    expected = stats.ttest_1samp(sample, 0)
    bounds = sample.mean() + np.array(moments.offsets(0.9))
    assert bounds == pytest.approx(expected.confidence_interval(0.9))
    assert 2 * moments.tail(moments.statistic(0.9)) == pytest.approx(expected.pvalue)


def test_the_detectable_difference_has_80_percent_power():
    gap = SamplingMoments(0, 0.04, 0, 0, 0, 60).detectable(0.95)
    assert stats.nct.sf(stats.t.ppf(0.975, 60), 60, gap / 0.2) == pytest.approx(0.8, abs=0.005)


def headline(evaluation, target, truth, model, metric):
    models = evaluation.predictions | {"m0": model}
    evaluation = replace(evaluation, truth=truth, predictions=models)
    return estimate([evaluation], "m0", target, metric, InferenceConfig(), 1, True).headline


def accuracy_bounds(make, rows, right):
    evaluation, target = make(rows=rows, signals=[])
    predicted = np.where(np.arange(rows) < right, evaluation.truth, 1 - evaluation.truth)
    found = headline(evaluation, target, evaluation.truth, Predictions(predicted), "accuracy")
    return found.low, found.high


@pytest.mark.parametrize("rows", [30, 35, 100])
def test_exact_coverage_of_accuracy_at_every_true_value(make, rows):
    low, high = np.array([accuracy_bounds(make, rows, k) for k in range(rows + 1)]).T
    truth = np.linspace(0.001, 0.999, 999)[:, None]
    chances = stats.binom.pmf(np.arange(rows + 1), rows, truth)
    coverage = (chances * ((low <= truth) & (truth <= high))).sum(axis=1)
    assert coverage.min() >= 0.93


@pytest.mark.parametrize("right", [250, 400, 480])
def test_at_500_rows_it_is_close_to_wilsons(make, right):
    expected = stats.binomtest(right, 500).proportion_ci(method="wilson")
    assert accuracy_bounds(make, 500, right) == pytest.approx(expected, abs=0.002)


def test_rmse_covers_with_30_log_normal_errors(make):
    evaluation, target = make("regression", rows=30, signals=[])
    errors = stats.lognorm(0.8)
    samples = errors.rvs((2000, 30), random_state=0) - errors.mean()
    found = [headline(evaluation, target, y, Predictions(0 * y), "rmse") for y in samples]
    assert np.mean([each.low <= errors.std() <= each.high for each in found]) >= 0.9


def test_an_auroc_of_099_is_within_15_percent_of_the_ideal_width(make):
    evaluation, target = make(rows=500, signals=[])
    y, rng = evaluation.truth, np.random.default_rng(0)
    models = (Predictions(y, 3.3 * y + rng.normal(size=500)) for _ in range(2000))
    found = [headline(evaluation, target, y, model, "auroc") for model in models]
    value, low, high = np.array([(each.value, each.low, each.high) for each in found]).T
    truth = stats.norm.cdf(3.3 / np.sqrt(2))
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert np.mean(high - low) <= 1.15 * 3.92 * value.std()
