from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score

from heldout.config.inference import InferenceConfig
from heldout.stats.inference import estimate
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import BASELINE, Evaluation, Predictions
from heldout.stats.sources import SOURCES
from heldout.stats.units import Units

METHODS = ["score", "percentile", "bca"]


def run(evaluation, target, metric=None, only_primary=False, **settings):
    config = InferenceConfig(resamples=200).model_copy(update=settings)
    name = primary_metric(metric, target).name
    return estimate([evaluation], "m0", target, name, config, 1, only_primary)


def width(interval):
    return interval.high - interval.low


def with_model(evaluation, **models):
    return replace(evaluation, predictions=evaluation.predictions | models)


@pytest.mark.parametrize("method", METHODS)
def test_another_algorithm_changes_only_the_simultaneous_intervals(make, kind, method):
    two, target = make(kind, rows=40)
    two, three = (run(e, target, interval=method) for e in (two, make(kind, 40, (1.5, 0.7, 1))[0]))
    assert (two.scores["m0"], two.by_class["m0"]) == (three.scores["m0"], three.by_class["m0"])
    assert two.against_chance["m1"] == three.against_chance["m1"]
    assert two.comparisons[0] == three.comparisons[0]
    assert width(two.headline) <= width(two.simultaneous["m0"]) <= width(three.simultaneous["m0"])
    assert two.simultaneous["m1"] != two.scores["m1"][two.metric]
    tests = [two.headline_test, two.comparisons[0].test, *two.classical_tests["m0"]]
    assert {two.headline.method, *(test.method for test in tests)} <= SOURCES.keys()


@pytest.mark.parametrize("metric", ["auroc", "accuracy", "log_loss"])
def test_a_comparison_is_significant_just_when_its_interval_omits_zero(make, metric):
    evaluation, target = make(signals=np.linspace(0.5, 2.5, 8))
    pairs = run(evaluation, target, metric, only_primary=True).comparisons
    omits = [not pair.difference.low <= 0 <= pair.difference.high for pair in pairs]
    assert [pair.test.p < 0.05 for pair in pairs] == omits
    assert 0 < sum(omits) < len(pairs) == 28


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metric", ["auroc", "log_loss"])
def test_greater_means_better_whichever_way_the_metric_runs(make, metric, method):
    evaluation, target = make(rows=200)
    better, worse = (
        run(evaluation, target, metric, True, alternative=side, interval=method).comparisons[0]
        for side in ("greater", "less")
    )
    assert better.test.p < 0.02 < 0.98 < worse.test.p


def test_worse_than_chance_is_no_finding(make, kind):
    assert run(*make(kind, signals=[-2]), only_primary=True).headline_test.p == 1


def test_outscoring_the_baseline_without_information_is_no_finding(make):
    found = run(*make(rows=2000, signals=[0]), "f1", only_primary=True)
    assert found.headline.low > found.scores[BASELINE]["f1"].high
    assert found.headline_test.p > 0.05


def test_information_without_a_smaller_error_is_no_finding(make):
    evaluation, target = make("regression")
    evaluation = with_model(evaluation, m0=Predictions(evaluation.truth + 5))
    assert run(evaluation, target, "rmse").headline_test.p == 1
    assert run(evaluation, target, "pearson").headline_test.p < 1e-6


@pytest.mark.parametrize("method", METHODS)
def test_copies_within_groups_add_no_certainty(make, method):
    evaluation, target = make(rows=200)
    rows = np.repeat(np.arange(200), 5)
    models = {
        name: Predictions(model.predicted[rows], model.scores[rows], True)
        for name, model in evaluation.predictions.items()
    }
    copied = Evaluation(evaluation.truth[rows], Units("group", rows), rows, models, "m0", 800)
    once, grouped = (run(e, target, None, True, interval=method) for e in (evaluation, copied))
    assert width(grouped.headline) == pytest.approx(width(once.headline), rel=0.03)
    assert (grouped.unit, grouped.unit_count) == ("group", 200)


def test_a_shock_in_time_that_all_groups_share_widens_the_interval(make):
    group, time = np.arange(2000) % 40, np.arange(2000) // 40 * 1.0
    widths = []
    for declared in (None, time):
        evaluation, target = make("regression", 2000, group=group, time=declared)
        shocked = Predictions(evaluation.predictions["m0"].predicted + (time > 35))
        widths.append(width(run(with_model(evaluation, m0=shocked), target, "mae", True).headline))
    assert widths[1] > 3 * widths[0]


def test_what_a_model_cannot_have_is_missing_with_a_reason(make):
    evaluation, target = make()
    found = run(with_model(evaluation, m1=Predictions(evaluation.truth)), target)
    for name in ("log_loss", "auroc"):
        assert found.scores["m1"][name].value is None
        assert "the model gives" in found.scores["m1"][name].reason
    assert (found.against_chance["m1"].p, found.comparisons) == (1, ())
    assert found.scores[BASELINE]["precision"].reason == "the model predicts no case"
    assert width(found.scores[BASELINE]["auroc"]) == 0


def test_classes_get_their_own_scores(make):
    evaluation, target = make("multiclass")
    by_class = run(evaluation, target).by_class["m0"]
    expected = recall_score(evaluation.truth, evaluation.predictions["m0"].predicted, average=None)
    assert [by_class[name]["recall"].value for name in target.classes] == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "group"), [(1, None), (2, None), (3, None), (8, np.zeros(8))])
def test_tiny_test_sets_give_finite_numbers_or_none(make, kind, method, rows, group):
    found = run(*make(kind, rows, group=group), interval=method, resamples=20)
    assert "nan" not in repr(found).replace("cannot", "") and "inf" not in repr(found)
    assert "np." not in repr(found)
    if rows == 1 or group is not None:
        assert (found.headline.low, found.headline_test.p) == (None, 1)


def test_a_missed_rare_class_does_not_hide_a_clear_lead_over_the_baseline(make):
    evaluation, target = make("multiclass", rows=300, signals=[], group=np.arange(300) // 2)
    truth = np.append([3, 3], np.arange(298) % 3)
    predicted = np.where(np.arange(300) % 5 < 2, (truth + 1) % 3, truth)
    evaluation = with_model(replace(evaluation, truth=truth), m0=Predictions(predicted))
    found = run(evaluation, target, only_primary=True)
    assert found.headline.low > 0.35
    assert found.headline_test.p < 0.001


def test_groups_drawn_by_class_narrow_precision_as_rows_do(make):
    rows, target = make(rows=600, signals=[2])
    twice = np.arange(1200) // 2
    models = {
        name: Predictions(p.predicted[twice], p.scores[twice], True)
        for name, p in rows.predictions.items()
    }
    units = Units("group", twice.astype(np.uint64))
    groups = Evaluation(rows.truth[twice], units, twice, models, "m0", 1)

    def precision(evaluation, drawn_from):
        drawn = replace(evaluation, stratified_from=drawn_from * len(evaluation.truth))
        return width(run(drawn, target, "precision", True).headline)

    assert precision(groups, 5) == pytest.approx(precision(rows, 5), rel=0.01)
    assert precision(groups, 5) < 0.95 * precision(groups, 0)
