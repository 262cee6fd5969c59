"""Each shortcut against scikit-learn's plain fit of every setting, on seeded random tables."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.utils import all_estimators

from heldout.learners import LEARNERS, knn, learner_for, logistic, svm
from heldout.learners.algorithm import Algorithm
from heldout.learners.learner import TrainingData
from heldout.learners.outputs import OutputFormat
from heldout.protocol.fitting.estimators import build_estimator
from heldout.protocol.fold import fit_and_predict
from heldout.protocol.model import refit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CLASSES = dict(all_estimators())
CLASSIFY, ALL_CLASSIFY = "binary multiclass", "binary multiclass multilabel"
REGRESS = "regression multioutput"
KNN = {"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"]}
ALPHAS = {"alpha": [0.01, 0.3, 10]}
PENALTIES = {
    "alpha" if "alpha" in CLASSES["LogisticRegression"]().get_params() else "C": [0.1, 1, 30]
}
TIGHT = {"tol": 1e-9, "max_iter": 10_000}
KERNELS = {"C": [0.1, 10, 1000, 10_000], "gamma": [0.05, "scale", "auto"]}
TREES = {"n_estimators": [1, 3, 8]}
ROUNDS = {"max_iter": [1, 4, 9]}
STOPPING = {"early_stopping": True, "n_iter_no_change": 1, "learning_rate": 0.9}

# Class, tasks, fixed parameters, grid, and the solver's tolerance.
CASES = [
    ("KNeighborsClassifier", ALL_CLASSIFY, {}, KNN, 1e-9),
    ("KNeighborsClassifier", CLASSIFY, {"metric": "cosine"}, KNN, 1e-9),
    ("KNeighborsRegressor", REGRESS, {"p": 1}, KNN, 1e-9),
    ("Ridge", REGRESS, {}, ALPHAS, 1e-7),
    ("Ridge", "regression", {"fit_intercept": False}, ALPHAS, 1e-7),
    ("RidgeClassifier", CLASSIFY, {}, ALPHAS, 1e-7),
    ("Lasso", REGRESS, TIGHT, {"alpha": [0.1, 0.3, 10]}, 1e-4),
    ("ElasticNet", "regression", TIGHT | {"positive": True}, ALPHAS, 1e-4),
    ("LogisticRegression", CLASSIFY, TIGHT, PENALTIES, 1e-4),
    ("LogisticRegression", "binary", TIGHT | {"fit_intercept": False}, PENALTIES, 1e-4),
    ("LogisticRegression", "binary", TIGHT | {"class_weight": "balanced"}, PENALTIES, 1e-4),
    ("LogisticRegression", "binary", TIGHT | {"solver": "saga", "l1_ratio": 0.5}, PENALTIES, 1e-4),
    ("SVC", CLASSIFY, {"tol": 1e-7}, KERNELS, 1e-3),
    ("SVC", "multiclass", {"tol": 1e-7, "class_weight": "balanced"}, KERNELS, 1e-3),
    ("SVR", "regression", {"tol": 1e-7}, {"C": [1, 50], "epsilon": [0.1, 100]}, 1e-3),
    ("RandomForestClassifier", ALL_CLASSIFY, {}, TREES, 0),
    ("RandomForestClassifier", "binary", {"class_weight": "balanced"}, TREES, 0),
    ("RandomForestRegressor", REGRESS, {"min_samples_leaf": 0.05, "max_samples": 0.6}, TREES, 0),
    ("ExtraTreesClassifier", CLASSIFY, {"max_depth": 4, "criterion": "entropy"}, TREES, 0),
    ("ExtraTreesRegressor", "regression", {"min_samples_split": 7}, TREES, 0),
    ("HistGradientBoostingClassifier", CLASSIFY, {"min_samples_leaf": 5}, ROUNDS, 0),
    ("HistGradientBoostingRegressor", "regression", STOPPING, ROUNDS, 0),
    ("GradientBoostingClassifier", "multiclass", {"subsample": 0.7}, TREES, 0),
    ("GradientBoostingRegressor", "regression", {}, TREES, 0),
    ("MLPClassifier", ALL_CLASSIFY, {"batch_size": 16, "hidden_layer_sizes": [4]}, ROUNDS, 0),
    ("MLPRegressor", REGRESS, {"tol": 10, "n_iter_no_change": 3}, ROUNDS, 0),
    ("SGDClassifier", CLASSIFY, {"tol": None, "alpha": 0.1}, ROUNDS, 1e-7),
    ("SGDClassifier", CLASSIFY, {"tol": None, "alpha": 0.1, "loss": "log_loss"}, ROUNDS, 1e-7),
    (
        "SGDClassifier",
        CLASSIFY,
        {"alpha": 1, "loss": "modified_huber"},
        {"max_iter": [2, 99]},
        1e-7,
    ),
    ("SGDRegressor", "regression", {"tol": None, "loss": "huber"}, ROUNDS, 1e-7),
    ("SGDRegressor", "regression", {"shuffle": False}, {"max_iter": [2, 500, 900]}, 1e-7),
]


# For each shortcut's parameters that it does not share, a value other than the default.
OTHER_VALUES = {
    "activation": "tanh", "algorithm": "brute", "alpha": 0.5, "average": True, "batch_size": 8,
    "beta_1": 0.5, "beta_2": 0.9, "bootstrap": False, "break_ties": True, "cache_size": 50,
    "categorical_features": None, "ccp_alpha": 0.02, "class_weight": "balanced", "coef0": 1.0,
    "copy_X": False, "criterion": "entropy", "decision_function_shape": "ovo", "degree": 2,
    "dual": True, "early_stopping": True, "epsilon": 0.5, "eta0": 0.3, "fit_intercept": False,
    "hidden_layer_sizes": (3,), "interaction_cst": "no_interactions", "intercept_scaling": 9,
    "kernel": "poly", "l1_ratio": 0.4, "l2_regularization": 5.0, "leaf_size": 3,
    "learning_rate_init": 0.1, "max_bins": 4, "max_depth": 2, "max_features": 0.9, "max_fun": 5,
    "max_iter": 2, "max_leaf_nodes": 3, "max_samples": 0.5, "metric": "chebyshev",
    "metric_params": {"w": np.arange(1.0, 7)}, "min_impurity_decrease": 0.03,
    "min_samples_leaf": 9, "min_samples_split": 30, "min_weight_fraction_leaf": 0.2,
    "momentum": 0.1, "monotonic_cst": [1, 0, 0, 0, 0, -1], "n_iter_no_change": 1, "n_jobs": 1,
    "nesterovs_momentum": False, "oob_score": True, "p": 1, "positive": True, "power_t": 0.9,
    "precompute": True, "probability": True, "random_state": 8, "scoring": None,
    "selection": "random", "shrinking": False, "shuffle": False, "tol": 1e-8,
    "validation_fraction": 0.3, "verbose": 0, "warm_start": True,
}  # fmt: skip
# By preset: the task, fixed parameters, the shared grid, the tolerance, and values of its own.
UNSHARED = {
    "knn": ("multiclass", {}, {"n_neighbors": [2, 9]}, 1e-9, {}),
    "ridge": ("binary", {}, {"alpha": [0.1, 10]}, 1e-7, {"solver": "lsqr"}),
    "lasso": ("regression", TIGHT, {"alpha": [0.01, 0.3]}, 1e-4, {}),
    "logistic": (
        "binary",
        TIGHT,
        dict.fromkeys(PENALTIES, (0.1, 1)),
        1e-4,
        {"solver": "newton-cholesky", "penalty": None},
    ),
    "svm": ("multiclass", {"tol": 1e-7}, {"C": [0.1, 10]}, 1e-3, {}),
    "forest": ("binary", {}, {"n_estimators": [1, 3]}, 0, {}),
    "boosting": ("regression", {}, {"max_iter": [1, 4]}, 0, {"loss": "absolute_error"}),
    "mlp": ("binary", {}, {"max_iter": [1, 4]}, 0, {"solver": "lbfgs", "loss": "poisson"}),
    "sgd": ("multiclass", {}, {"max_iter": [1, 4]}, 0, {"loss": "modified_huber", "penalty": "l1"}),
}
LEARNING_RATES = {"boosting": 0.9, "mlp": "adaptive", "sgd": "adaptive"}


def split_table(make_table, task, seed, columns=None):
    """Tall tables for even seeds and wide ones for odd."""
    rng = np.random.default_rng(seed)
    table = make_table(task, rng.integers(70, 110), columns or (6, 90)[seed % 2], seed)
    table = replace(table, x=table.x / 4)
    return table.take(np.arange(25, len(table))), table.take(np.arange(25))


def family_of(name, fixed, grid, seed=0):
    seeded = {"random_state": seed} if "random_state" in CLASSES[name]().get_params() else {}
    return [seeded | fixed | dict(zip(grid, v, strict=True)) for v in product(*grid.values())]


def algorithm_of(name):
    return Algorithm("it", f"{CLASSES[name].__module__}.{name}", preprocess="none")


def shortcut(name, family, train, new):
    outputs = OutputFormat.of(train.schema.target)
    data = TrainingData(train.x, train.y, outputs, lambda model: model.fit(train.x, train.y))
    models = [CLASSES[name](**params) for params in family]
    return learner_for(algorithm_of(name)).shortcut(models, data, new.x)


def plain(name, params, train, new):
    model = CLASSES[name](**params).fit(train.x.copy(), train.y)
    return OutputFormat.of(train.schema.target).read(model, new.x)


def assert_same(ours, theirs, tolerance):
    tolerance = max(tolerance, 1e-12)
    np.testing.assert_allclose(ours.predicted, theirs.predicted, rtol=0, atol=tolerance)
    assert ours.probabilistic == theirs.probabilistic
    if theirs.scores is not None:
        np.testing.assert_allclose(ours.scores, theirs.scores, rtol=0, atol=tolerance)


def assert_plain_answers(name, family, train, new, tolerance):
    for params, ours in zip(family, shortcut(name, family, train, new), strict=True):
        assert_same(ours, plain(name, params, train, new), tolerance)


@pytest.fixture(autouse=True)
def warm_paths_on_small_tables(monkeypatch):
    monkeypatch.setattr(logistic, "WARM_CELLS", 0)


def test_every_shortcut_has_a_case():
    elsewhere = ("spline", "kernel", "lightgbm", "xgboost", "catboost")  # in test_presets.py
    learners = {n: it for n, it in LEARNERS.items() if it.shortcut and n not in elsewhere}
    paths = [p for it in learners.values() for p in (*it.estimators.values(), *it.related)]
    assert {case[0] for case in CASES} == {path.rpartition(".")[2] for path in paths}
    assert set(UNSHARED) == set(learners)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("name", "tasks", "fixed", "grid", "tolerance"), CASES)
def test_answers_of_plain_fitting(make_table, name, tasks, fixed, grid, tolerance, seed):
    for task in tasks.split():
        train, new = split_table(make_table, task, seed)
        assert_plain_answers(name, family_of(name, fixed, grid, seed), train, new, tolerance)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("preset", UNSHARED)
def test_settings_may_differ_in_every_parameter_that_is_not_shared(make_table, preset):
    task, fixed, grid, tolerance, own = UNSHARED[preset]
    train, new = split_table(make_table, task, 0)
    name = LEARNERS[preset].estimator(train.schema.target).rpartition(".")[2]
    others = OTHER_VALUES | own | {"learning_rate": LEARNING_RATES.get(preset), "quantile": 0.3}
    unshared = set(CLASSES[name]().get_params()) - set(LEARNERS[preset].shortcut.shared)
    changes = [{}, *({key: others[key]} for key in sorted(unshared))]
    settings = [s for change in changes for s in family_of(name, fixed | change, grid)]
    algorithm = algorithm_of(name)
    results, compared = fit_and_predict(algorithm, settings, train, new, "scores"), 0
    for setting, result in zip(settings, results, strict=True):
        model = build_estimator(algorithm, setting, train.schema.target)
        try:
            model.fit(train.x.copy(), train.y)
            theirs = OutputFormat.of(train.schema.target).read(model, new.x)
        except ValueError:
            assert result.failure, setting
        else:
            assert_same(result.predictions, theirs, tolerance)
            compared += 1
    assert compared >= len(settings) - 4


def test_a_shortcut_declines_settings_that_it_cannot_share(make_table):
    train, new = split_table(make_table, "binary", 0)
    family = family_of("RandomForestClassifier", {}, TREES | {"min_samples_leaf": [1, 20]})
    assert shortcut("RandomForestClassifier", family, train, new) == []


@pytest.mark.parametrize("matrices", [0, 1])
def test_the_branches_for_large_tables_agree_too(make_table, monkeypatch, matrices):
    monkeypatch.setattr(svm, "BLOCK_CELLS", 500)
    train, new = split_table(make_table, "multiclass", 2)
    monkeypatch.setattr(svm, "MAX_CELLS", matrices * len(train) ** 2)
    family = family_of("LogisticRegression", {"max_iter": 3}, PENALTIES)
    assert_plain_answers("LogisticRegression", family, train, new, 1e-4)
    assert_plain_answers("SVC", family_of("SVC", {"tol": 1e-7}, KERNELS), train, new, 1e-3)


@pytest.mark.parametrize(("columns", "pairs"), [(3, 10**7), (3, 0), (20, 10**7)])
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_tied_distances_score_as_the_refit_does_in_any_grid(
    make_table, study, monkeypatch, task, columns, pairs
):
    monkeypatch.setattr(knn, "WHOLE_SEARCH_PAIRS", pairs)
    x = np.random.default_rng(0).integers(2, size=(300, columns)).astype(float)
    table = make_table(task, rows=300, x=x)
    for sizes in ([3], [1, 3, 8, 120]):
        grid = {"n_neighbors": sizes, "weights": ["uniform", "distance"], "p": [1, 2]}
        run = study(table, {"knn": {"grid": grid}})
        holdout = run.development.table.take(run.development.splits[0].score)
        for candidate in run.swept("knn").candidates:
            model = refit(run.algorithms["knn"], candidate.params, run.development)
            expected = run.metric.score(holdout.y, model.predict(holdout))
            assert candidate.score == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_modified_huber_at_the_presets_small_penalties_equals_plain_fits(make_table, task):
    train, new = split_table(make_table, task, 0)
    fixed = {"loss": "modified_huber", "tol": None, "alpha": 1e-4}
    family = family_of("SGDClassifier", fixed, {"max_iter": [5, 20, 80]})
    assert_plain_answers("SGDClassifier", family, train, new, 0)
