import sys

import numpy as np
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVR

from heldout.data.table import Feature
from heldout.learners.algorithm import load
from heldout.protocol.selection import rank
from heldout.protocol.sweep import plan_shards, sweep

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def plain_scores(pipeline, development, scoring):
    folds = [(split.fit, split.score) for split in development.splits]
    table = development.table
    return cross_val_score(pipeline, table.x, table.y, scoring=scoring, cv=folds)


def mixed_table(make_table, task):
    """Four numbers with holes, and a category with holes and a rare value."""
    table, rng = make_table(task), np.random.default_rng(1)
    x = table.x.copy()
    x[:, 4] = np.append(rng.integers(3, size=len(x) - 1), 3)
    x[rng.random(x.shape) < 0.1] = np.nan
    features = (*table.schema.features[:4], Feature("c", "category", tuple("abcd")))
    return make_table(task, x=x, features=features)


@pytest.mark.parametrize(
    ("task", "metric", "scoring", "estimator", "grid"),
    [
        ("binary", "auroc", "roc_auc", "svm.SVC", {"C": [0.1, 3], "tol": [1e-8]}),
        ("binary", "brier", "neg_brier_score", "naive_bayes.GaussianNB", {}),
        ("multiclass", "log_loss", "neg_log_loss", "linear_model.LogisticRegression", {}),
        ("multiclass", "accuracy", "accuracy", "neighbors.KNeighborsClassifier", {"p": [1, 2]}),
        (
            "regression",
            "mae",
            "neg_mean_absolute_error",
            "ensemble.RandomForestRegressor",
            {"n_estimators": [2, 5], "random_state": [7]},
        ),
        ("multioutput", "r2", "r2", "linear_model.Ridge", {"alpha": [1, 30]}),
    ],
)
def test_scores_equal_scikit_learns(make_table, study, task, metric, scoring, estimator, grid):
    entry = {"estimator": f"sklearn.{estimator}", "grid": grid}
    run = study(mixed_table(make_table, task), {"it": entry}, metric, "cv")
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = ColumnTransformer([("n", numbers, [0, 1, 2, 3]), ("c", encoder, [4])])
    for candidate in run.swept("it").candidates:
        pipeline = make_pipeline(columns, load(entry["estimator"])(**candidate.params))
        expected = plain_scores(pipeline, run.development, scoring)
        expected *= -1 if scoring.startswith("neg") else 1
        assert candidate.split_scores == pytest.approx(expected, abs=1e-6)
        assert candidate.score == pytest.approx(expected.mean(), abs=1e-6)


def test_an_estimator_of_one_target_is_fitted_for_each(make_table, study):
    entry = {"estimator": "sklearn.svm.SVR", "params": {"tol": 1e-8}, "preprocess": "none"}
    run = study(make_table("multioutput"), {"it": entry}, "r2", "cv")
    expected = plain_scores(MultiOutputRegressor(SVR(tol=1e-8)), run.development, "r2")
    assert run.swept("it").candidates[0].split_scores == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("step", "key", "theirs"),
    [
        ("select", "select.k", lambda k: [SelectKBest(k=k)]),
        ("pca", "pca__n_components", lambda k: [PCA(k)]),
        (
            {"nmf": {"random_state": 0}},
            "nmf.n_components",
            lambda k: [MinMaxScaler(clip=True), NMF(k, random_state=0)],
        ),
    ],
)
def test_steps_are_swept_inside_folds(make_table, study, step, key, theirs):
    entry = {"steps": [step], "grid": {key: [2, 3], "n_neighbors": [3, 7]}}
    run = study(make_table(), {"knn": entry}, method="cv")
    for candidate in run.swept("knn").candidates:
        knn = KNeighborsClassifier(candidate.params["n_neighbors"])
        pipeline = make_pipeline(StandardScaler(), *theirs(candidate.params[key]), knn)
        assert candidate.split_scores == pytest.approx(
            plain_scores(pipeline, run.development, "roc_auc")
        )


def test_selecting_among_noise_features_finds_nothing(make_table, study):
    table = make_table(x=np.random.default_rng(0).normal(size=(120, 3000)))
    entry = {"steps": {"select": {"k": 20}}, "grid": {}}
    assert (
        study(table, {"logistic": entry}, method="cv").swept("logistic").candidates[0].score < 0.68
    )


def test_shards_never_change_results(make_table, study, monkeypatch):
    monkeypatch.setattr(sys.modules[sweep.__module__], "JOB_SECONDS", 1e-4)
    run = study(make_table(), {"logistic": {"search": "grid"}}, method="cv")
    algorithm = run.algorithms["logistic"]
    shards = plan_shards(algorithm, run.development)
    trials = [t for s in reversed(shards) for t in sweep(algorithm, run.development, run.metric, s)]
    assert len(shards) > 3
    assert rank(algorithm, trials, run.metric) == run.swept("logistic")


def test_ten_thousand_settings_make_a_sensible_number_of_jobs(make_table, study):
    grid = {"min_samples_leaf": list(range(1, 101)), "max_depth": list(range(1, 101))}
    run = study(make_table(rows=5000), {"forest": {"grid": grid}}, method="cv")
    shards = plan_shards(run.algorithms["forest"], run.development)
    seconds = [shard.seconds for shard in shards]
    assert 50 <= len(shards) <= 200
    assert max(seconds) < 1.2 * min(seconds)
    assert [s.start for s in shards] + [30_000] == [0] + [s.stop for s in shards]


def test_a_k_above_the_fold_fails_alone_and_is_grouped(make_table, study):
    run = study(make_table(), {"knn": {"grid": {"n_neighbors": [3, 500, 900]}}}, method="cv")
    found = run.swept("knn")
    assert [c.score is None for c in found.candidates] == [False, True, True]
    assert list(found.failures.values()) == [6]
    assert "n_neighbors" in found.candidates[1].reason


def test_a_fold_without_cases_is_skipped_for_every_setting(make_table, study):
    y = np.zeros(120, dtype=int)
    y[[3, 8, 30, 35, 80, 90, 110]] = 1
    whole = {"logistic": {"search": "grid"}}
    found = study(make_table(y=y, time=True), whole, method="cv").swept("logistic")
    for candidate in found.candidates:
        first, second, third = candidate.split_scores
        assert second is None
        assert candidate.score == pytest.approx((first + third) / 2)


@pytest.mark.parametrize("name", ["logistic", "svm", "ridge", "knn", "tree"])
def test_classes_missing_from_a_fold(make_table, study, name):
    y = np.concatenate([np.zeros(30), np.arange(25) % 2 * 2, np.arange(65) % 3]).astype(int)
    found = study(make_table("multiclass", y=y, time=True), {name: {}}, "auroc", "cv").swept(name)
    assert not found.failures
    assert all(candidate.score is not None for candidate in found.candidates)


def test_a_model_without_probabilities_is_ranked_but_has_no_log_loss(make_table, study):
    table = make_table()
    found = study(table, {"svm": {}}, "log_loss").swept("svm")
    assert {(c.score, c.reason) for c in found.candidates} == {
        (None, "the model gives no probabilities")
    }
    assert found.best == study(table, {"svm": {}}, "auroc").swept("svm").best


def test_halving_scores_its_survivors_as_the_grid_does(make_table, study):
    table, grid = (
        make_table(rows=1600),
        {"max_depth": list(range(1, 10)), "min_samples_leaf": [1, 30]},
    )
    whole = study(table, {"tree": {"grid": grid}}).swept("tree")
    halved = study(table, {"tree": {"grid": grid, "search": "halving"}}).swept("tree")
    shares = [candidate.share for candidate in halved.candidates]
    assert [shares.count(share) for share in (1 / 9, 1 / 3, 1)] == [12, 4, 2]
    assert halved.candidates[halved.best] == whole.candidates[halved.best]


def test_an_estimator_that_writes_to_its_input_spoils_no_other_setting(make_table, study):
    entry = {"estimator": "sklearn.linear_model.LinearRegression", "preprocess": "none"}
    entry |= {"params": {"copy_X": False}, "grid": {"tol": [1e-6, 1e-7]}}
    first, second = study(make_table("regression"), {"it": entry}).swept("it").candidates
    assert first.score == pytest.approx(second.score)
