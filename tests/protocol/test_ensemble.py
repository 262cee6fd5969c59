"""The ensemble, the race, recalibration, the final model and conformal prediction."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score

import heldout
from heldout.errors import HeldoutError
from heldout.learners.adjustment import Adjustment, most_probable, recalibration, suited_cuts
from heldout.protocol.choices import Candidate, Sweep
from heldout.protocol.conformal import fit_conformal
from heldout.protocol.ensemble import fit_weighting, weigh
from heldout.protocol.selection import select
from heldout.protocol.tuning import Tuned
from heldout.stats.predictions import Predictions, Target

FEW_DRAWS = {"inference": {"resamples": 100}}
NUMBERS = Target("regression", ("y",))


def curved(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame.assign(y=frame.a + frame.b * frame.c + rng.normal(size=rows) / 2)


def compare(frame, algorithms, **more):
    config = {"data": {"target": "y"}, "algorithms": algorithms} | FEW_DRAWS | more
    return heldout.compare(frame, config)


class Counted(RegressorMixin, BaseEstimator):
    fits = 0

    def fit(self, x, y):
        Counted.fits += 1
        self.line_ = LinearRegression().fit(x, y)
        return self

    def predict(self, x):
        return self.line_.predict(x)


def test_an_ensemble_is_its_members_average_at_no_further_fit():
    members, counts = {"line": {"estimator": Counted()}, "knn": {}}, []
    for algorithms in (members, members | {"ensemble": {}}):
        Counted.fits = 0
        result = compare(curved(200).eval("y = y + 4 * a"), algorithms)
        counts.append(Counted.fits)
    assert counts == [6, 6]
    weights = result.summary["algorithms"]["ensemble"]["params"]
    tested = result.predictions.pivot(index="row", columns="algorithm", values="prediction")
    assert weights.keys() == members.keys()
    assert sum(weights.values()) == pytest.approx(1)
    np.testing.assert_allclose(tested.ensemble, sum(w * tested[n] for n, w in weights.items()))


def test_weights_are_near_the_least_squares_ones_on_the_simplex():
    rng = np.random.default_rng(0)
    y = rng.normal(size=2000)
    guesses = y + rng.normal(size=(4, 2000)) * np.array([[0.5], [0.7], [1], [9]])
    best = minimize(
        lambda w: np.mean((w @ guesses - y) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    ).x
    ours = fit_weighting(y, [Predictions(guess) for guess in guesses], NUMBERS).weights
    np.testing.assert_allclose(ours, best, atol=0.05)


@pytest.mark.parametrize("method", ["cv", "holdout"])
@pytest.mark.parametrize("units", [{"groups": 40}, {"time": True}])
def test_no_row_is_averaged_by_weights_that_its_own_unit_or_a_later_row_shaped(
    make_table, study, method, units
):
    table = make_table("regression", 200, **units)
    made = study(table, ["linear", "ridge", "ensemble"], method=method, selection={"repeats": 2})
    development, rng = made.development, np.random.default_rng(0)
    rows, known = development.scored, development.table
    guesses = known.y[rows] + rng.normal(size=(2, len(rows)))
    members = [
        (made.algorithms[name], Tuned(made.swept(name), Predictions(guess)))
        for name, guess in zip(["linear", "ridge"], guesses, strict=True)
    ]

    def averaged(y):
        changed = replace(development, table=replace(known, y=y))
        return weigh(made.algorithms["ensemble"], members, changed, made.metric).held_out.predicted

    probe = len(rows) // 2
    ids, time = known.units.ids, known.units.time
    barred = ids == ids[rows[probe]] if time is None else time >= time[rows[probe]]
    y = known.y.copy()
    y[rows] += 50 * (guesses[0] - guesses[1]) * barred[rows]
    before, after = averaged(known.y), averaged(y)
    assert before[probe] == after[probe]
    assert (before != after).any()


@pytest.mark.parametrize(
    ("scores", "chosen"), [((0.79, 0.84, 0.74), "ensemble"), ((0.77, 0.78, 0.775), "one")]
)
def test_an_ensemble_is_chosen_unless_the_folds_show_it_worse(make_table, study, scores, chosen):
    made = study(make_table(), ["logistic", "knn"])

    def swept(name, scores, **more):
        return Sweep(name, "", (Candidate({}, np.mean(scores), scores),), 0, {}, {}, **more)

    members = (made.algorithms["logistic"], made.algorithms["knn"])
    sweeps = [swept("one", (0.8, 0.8, 0.8)), swept("ensemble", scores, members=members)]
    assert select(sweeps, made.metric).chosen == chosen


@pytest.mark.parametrize(
    ("algorithms", "message"),
    [
        (["ridge", "ensemble"], "at least two"),
        ({"ridge": {}, "knn": {}, "ensemble": {"params": {"members": ["rigde"]}}}, "'ridge'"),
        ({"ridge": {}, "knn": {}, "ensemble": {"grid": {"k": [1]}}}, "nothing to set"),
    ],
)
def test_mistakes_in_an_ensemble(make_table, study, algorithms, message):
    with pytest.raises(HeldoutError, match=message):
        study(make_table("regression"), algorithms)


@pytest.mark.parametrize("task", ["multiclass", "multilabel", "multioutput"])
def test_an_ensemble_takes_scores_and_several_targets(make_table, task):
    table = make_table(task, 150)
    ys = pd.DataFrame(table.y).add_prefix("y")
    frame = pd.DataFrame(table.x).add_prefix("x").join(ys)
    result = compare(
        frame,
        ["ridge", "kernel", "ensemble"],
        data={"target": list(ys)},
        selection={"method": "nested", "folds": 2, "repeats": 1},
    )
    estimates = result.outcome.estimates
    ours, chance = (estimates.scores[n][estimates.metric].value for n in ("ensemble", "baseline"))
    assert (ours - chance) * (1 if estimates.higher_is_better else -1) > 0.2
    assert result.coverage(0.8)["coverage"] > 0.65
    assert len(result.predict(frame, 0.8)) == len(frame)


def test_a_race_drops_only_hopeless_settings_and_is_for_presets(make_table, study):
    table, grid = make_table("regression", 300), {"alpha": [0.1, 1, 10, 1e4, 1e5]}
    entries = {
        "whole": {"preset": "ridge", "grid": grid},
        "raced": {"preset": "ridge", "grid": grid, "search": "race"},
        "ridge": {},
    }
    made = study(table, entries, method="cv", selection={"folds": 5})
    whole, raced = made.swept("whole"), made.swept("raced")
    assert [made.algorithms[name].search for name in entries] == ["grid", "race", "race"]
    assert {candidate.share for candidate in whole.candidates} == {1}
    assert raced.candidates[raced.best] == whole.candidates[whole.best]
    assert max(candidate.share for candidate in raced.candidates[3:]) < 1


@pytest.mark.parametrize(
    ("rows", "given", "splits"),
    [
        (200, {}, 5),
        (200, {"effort": "quick"}, 3),
        (200, {"effort": "thorough"}, 15),
        (3000, {}, 3),
        (21_000, {}, 1),
    ],
)
def test_the_method_goes_by_size_and_effort(make_table, study, rows, given, splits):
    made = study(make_table(rows=rows), ["tree"], method=None, selection={"folds": None}, **given)
    assert len(made.development.splits) == splits


def test_few_groups_or_rare_cases_keep_a_large_table_in_folds(make_table, study):
    rare = make_table(rows=21_000, y=(np.arange(21_000) < 200).astype(int))
    for table in (rare, make_table(rows=21_000, groups=50)):
        made = study(table, ["tree"], method=None, selection={"folds": None})
        assert not made.development.is_holdout


def test_recalibration_is_logistic_regression_on_the_log_odds():
    rng = np.random.default_rng(0)
    odds = rng.normal(-1, 2, 20_000)
    y, flat = rng.binomial(1, expit(odds)), expit(odds / 4 + 0.5)
    ours = recalibration(y, most_probable(flat, False), False).apply(most_probable(flat, False))
    theirs = LogisticRegression(C=np.inf).fit(logit(flat)[:, None], y)
    np.testing.assert_allclose(
        ours.scores, theirs.predict_proba(logit(flat)[:, None])[:, 1], atol=2e-3
    )


@pytest.mark.parametrize("score", [balanced_accuracy_score, f1_score])
def test_suited_cuts_do_as_well_as_the_best_threshold(score):
    rng = np.random.default_rng(0)
    p = expit(rng.normal(-3, 1.5, 20_000))
    y, name = rng.binomial(1, p), score.__name__.removesuffix("_score")
    ours = Adjustment(cuts=suited_cuts(name, y, p, False)).apply(most_probable(p, False))
    best = max(score(y, p > cut) for cut in np.linspace(0.04, 0.5, 12))
    assert score(y, ours.predicted) > best - 0.01 > score(y, p > 0.5)


@pytest.mark.parametrize("method", ["holdout", None])
def test_flattened_probabilities_are_restored(shared, method):
    frame = pd.read_csv(shared.parent / "cases/flattened-probabilities/table.csv")
    result = compare(frame, ["logistic"], selection={"method": method})
    risks, cases = result.model.predict_proba(frame)[:, 1], frame.y.sum()
    assert risks.max() > 0.9
    assert risks.sum() == pytest.approx(cases, rel=0.2)
    assert result.model.predict(frame).sum() > cases / 2


def test_the_final_model_has_every_row_and_changes_no_score():
    frame = curved(100)
    result, kept = (compare(frame, ["linear"], final_model=w) for w in ("all_rows", "evaluated"))
    x, tested = frame.drop(columns="y"), result.predictions.query("algorithm == 'linear'")
    line = LinearRegression().fit(x, frame.y).predict(x)
    np.testing.assert_allclose(result.model.predict(x), line)
    np.testing.assert_allclose(result.predict(x).prediction, line)
    for model in (result.evaluated_model, kept.model):
        np.testing.assert_allclose(model.predict(x.loc[tested.index]), tested.prediction)
    assert result.summary["algorithms"] == kept.summary["algorithms"]


def test_the_conformal_margin_is_the_textbook_order_statistic(make_table, study):
    development = study(make_table("regression", 95), ["linear"]).development
    y = development.table.y[development.scored]
    guesses = Predictions(y + np.arange(1, 20))
    assert fit_conformal(0.9, development, guesses).margin == pytest.approx(18)
    with pytest.raises(HeldoutError, match=r"at most 0\.95"):
        fit_conformal(0.99, development, guesses)


def test_intervals_and_sets_hold_their_level_on_new_rows():
    frame, new = curved(1500), curved(4000, seed=1)
    numbers = compare(frame, ["linear"])
    found = numbers.predict(new, 0.9)
    assert new.y.between(found.low, found.high).mean() == pytest.approx(0.9, abs=0.03)
    checked = numbers.coverage(0.9)
    assert checked["low"] < 0.9 < checked["high"]
    held = []
    for seed in range(3):
        frame, new = (
            rows.assign(y=pd.cut(rows.y, [-99, -1, 1, 99], labels=[*"xyz"]))
            for rows in (curved(1500, seed), curved(2000, seed + 1))
        )
        sets = compare(frame, {"logistic": {"grid": {"C": [1]}}}).predict(new, 0.9)["set"]
        held += [truth in each.split(" | ") for truth, each in zip(new.y, sets, strict=True)]
    assert np.mean(held) == pytest.approx(0.9, abs=0.03)


def test_unfamiliar_rows_name_their_columns():
    frame = curved(200).assign(site=["north", "south"] * 100)
    new = frame.head(3).assign(site=["north", "east", "north"])
    new.loc[2, "b"] = 1000
    found = compare(frame, ["linear"]).predict(new)
    assert found.unfamiliar_columns.tolist() == ["", "site", "b"]


def test_a_missing_openmp_runtime_gives_its_remedy_and_a_stand_in(
    make_table, study, monkeypatch, tmp_path
):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    made = study(make_table())
    assert "brew install libomp" in made.left_out["lightgbm"]
    assert "boosting" in made.algorithms["ensemble"].params["members"]
