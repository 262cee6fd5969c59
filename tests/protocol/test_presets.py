"""heldout's own estimators against scikit-learn's, and the presets on awkward columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge

from heldout.data.table import Feature
from heldout.learners.extra_trees import RandomisedTreesClassifier
from heldout.learners.kernel import KernelRegressor
from heldout.protocol.fitting.robust import Calendar, RobustNumbers
from heldout.protocol.fold import fit_and_predict


def wave(rows, seed=0):
    x = np.random.default_rng(seed).normal(size=(rows, 6))
    return x, np.sin(2 * x[:, 0]) + x[:, 1]


def test_the_kernel_is_scikit_learns_kernel_ridge():
    (x, y), (new, _) = wave(80), wave(20, 1)
    ours = KernelRegressor(alpha=0.2, length_scale=2, relevance_rounds=0).fit(x, y)
    kernel = Matern(2 * np.sqrt(2 * x.var(axis=0).sum()), nu=1.5)
    theirs = KernelRidge(alpha=0.2, kernel="precomputed").fit(kernel(x), y - y.mean())
    np.testing.assert_allclose(ours.predict(new), theirs.predict(kernel(new, x)) + y.mean(), 1e-6)


def test_the_kernel_finds_the_relevant_columns_from_a_sample_with_repeats():
    (x, y), (new, truth) = wave(300), wave(200, 1)
    x, y = np.tile(x, (2, 1)), np.tile(y, 2)
    plain, weighted = (
        KernelRegressor(0.01, relevance_rounds=rounds, max_rows=150, random_state=0).fit(x, y)
        for rounds in (0, 3)
    )
    assert weighted.scale_[:2].min() > 10 * weighted.scale_[2:].max()
    assert 1 - weighted.score(new, truth) < (1 - plain.score(new, truth)) / 4


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_the_trees_are_scikit_learns_extra_trees_but_for_chance(classes):
    (x, y), (new, _) = wave(100), wave(50, 1)
    y, params = pd.qcut(y, classes, labels=False) + 3, {"max_features": 0.5, "random_state": 0}
    ours, theirs = (
        kind(100, **params).fit(x, y).predict_proba(new)
        for kind in (RandomisedTreesClassifier, ExtraTreesClassifier)
    )
    assert np.abs(ours - theirs).mean() < 0.05  # Two seeds differ by up to √(1 / 200).


@pytest.mark.parametrize("task", ["multiclass", "regression"])
@pytest.mark.parametrize("preset", ["spline", "kernel", "lightgbm", "xgboost", "catboost"])
def test_shared_work_gives_the_plain_fits_on_awkward_columns(make_table, study, preset, task):
    table = make_table(task, 90)
    x = table.x.copy()
    x[:, 0], x[:, 1] = np.arange(90) % 3, 19_000 + 9.5 * np.arange(90)
    x[::7, :3], x[:, 3] = np.nan, np.exp(x[:, 3])
    features = (Feature("site [a]", "category", (*"abcd",)), Feature("day", "date"))
    table = make_table(task, x=x, y=table.y, features=features + table.schema.features[2:])
    made = study(table, [preset])
    algorithm, train, test = made.algorithms[preset], made.train, made.test
    test.x[0, 0] = 3
    varied = [key for key in ("n_estimators", "alpha", "C") if key in algorithm.settings[0]]
    settings = [algorithm.settings[0] | {varied[0]: value} for value in (2, 5)]
    together = fit_and_predict(algorithm, settings, train, test, "scores")
    for setting, shared in zip(settings, together, strict=True):
        [alone] = fit_and_predict(algorithm, [setting], train, test, "scores")
        assert (shared.failure, alone.failure) == (None, None)
        part = "predicted" if task == "regression" else "scores"
        np.testing.assert_allclose(*(getattr(r.predictions, part) for r in (shared, alone)), 1e-5)


def test_robust_numbers_keep_their_order_mark_gaps_and_bound_outliers():
    counts = np.sort(np.random.default_rng(0).lognormal(0, 2, 200))
    frame = pd.DataFrame({"count": counts, "gaps": [np.nan, 1] * 100, "none": np.nan})
    step = RobustNumbers().fit(frame)
    out = pd.DataFrame(step.transform(frame), columns=step.get_feature_names_out())
    assert (np.diff(out["count"]) > 0).all()
    assert out["count"].skew() < frame["count"].skew() / 3
    assert out["gaps missing"].tolist() == [1, 0] * 100
    assert np.abs(step.transform(frame.fillna(1) * 1e12)).max() < 8


def test_the_calendar_has_pandas_weekdays():
    dates = pd.date_range("1969-12-20", periods=30)
    frame = pd.DataFrame({"day": (dates - pd.Timestamp(0)).days})
    step = Calendar().fit(frame)
    assert step.get_feature_names_out().tolist() == ["day", "day weekday"]
    assert step.transform(frame)[:, 1].tolist() == dates.day_of_week.tolist()
