"""Each shortcut against scikit-learn's plain fit of every setting, on seeded random tables."""

from itertools import product

import numpy as np
import pytest
from sklearn.utils import all_estimators

from heldout.protocol.fitting.problem import Problem, read
from heldout.protocol.shortcuts import (
    SHORTCUTS,
    fit_quickly,
    forests,
    kernels,
    logistic,
    neighbours,
)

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
    ("LogisticRegression", CLASSIFY, {}, PENALTIES, 1e-6),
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


def split_problem(make_table, task, seed, columns=None):
    """Tall tables for even seeds and wide ones for odd."""
    rng = np.random.default_rng(seed)
    table = make_table(task, rng.integers(70, 110), columns or (6, 90)[seed % 2], seed)
    known = table.take(np.arange(25, len(table)))
    return Problem(known.x / 4, known.y, table.schema.target, known), table.x[:25] / 4


def family_of(name, fixed, grid, seed=0):
    seeded = {"random_state": seed} if "random_state" in CLASSES[name]().get_params() else {}
    return [seeded | fixed | dict(zip(grid, v, strict=True)) for v in product(*grid.values())]


def assert_plain_answers(name, family, problem, new, tolerance):
    answers = SHORTCUTS[name](CLASSES[name], family, problem, new, "scores")
    for params, ours in zip(family, answers, strict=True):
        theirs = read(CLASSES[name](**params).fit(problem.x, problem.y), new, problem.target)
        np.testing.assert_allclose(ours.predicted, theirs.predicted, rtol=0, atol=tolerance)
        assert ours.probabilistic == theirs.probabilistic
        if theirs.scores is not None:
            np.testing.assert_allclose(ours.scores, theirs.scores, rtol=0, atol=tolerance)


def test_every_shortcut_has_a_case():
    assert {case[0] for case in CASES} == set(SHORTCUTS)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("name", "tasks", "fixed", "grid", "tolerance"), CASES)
def test_answers_of_plain_fitting(make_table, name, tasks, fixed, grid, tolerance, seed):
    for task in tasks.split():
        problem, new = split_problem(make_table, task, seed)
        assert_plain_answers(name, family_of(name, fixed, grid, seed), problem, new, tolerance)


@pytest.mark.parametrize("matrices", [0, 1])
def test_the_branches_for_large_tables_agree_too(make_table, monkeypatch, matrices):
    monkeypatch.setattr(kernels, "BLOCK_CELLS", 500)
    monkeypatch.setattr(neighbours, "SMALL_SEARCH", 0)
    monkeypatch.setattr(logistic, "WARM_CELLS", 0)
    problem, new = split_problem(make_table, "multiclass", 2)
    monkeypatch.setattr(kernels, "MAX_CELLS", matrices * len(problem.x) ** 2)
    for fixed in (TIGHT, {"max_iter": 3}):
        family = family_of("LogisticRegression", fixed, PENALTIES)
        assert_plain_answers("LogisticRegression", family, problem, new, 1e-4)
    assert_plain_answers("SVC", family_of("SVC", {"tol": 1e-7}, KERNELS), problem, new, 1e-3)
    name = "KNeighborsClassifier"
    assert_plain_answers(name, family_of(name, {}, KNN), problem, new, 1e-9)


def test_exact_copies_alone_vote_under_distance_weights(make_table):
    problem, _ = split_problem(make_table, "multiclass", 0)
    name = "KNeighborsClassifier"
    assert_plain_answers(name, family_of(name, {}, KNN), problem, problem.x[:10], 1e-9)


@pytest.mark.parametrize(
    ("name", "fixed", "grid"),
    [
        ("KNeighborsClassifier", {}, {"n_neighbors": [1, 5000]}),
        ("RidgeClassifier", {"class_weight": "balanced"}, ALPHAS),
        ("LogisticRegression", {"solver": "liblinear"}, PENALTIES),
        ("SVC", {"kernel": "poly"}, KERNELS),
        ("MLPClassifier", {"early_stopping": True}, ROUNDS),
        ("SGDClassifier", {"penalty": "l1", "tol": None}, ROUNDS),
        ("SGDClassifier", {"average": True}, ROUNDS),
    ],
)
def test_steps_aside(make_table, name, fixed, grid):
    problem, new = split_problem(make_table, "binary", 0)
    assert (
        SHORTCUTS[name](CLASSES[name], family_of(name, fixed, grid), problem, new, "scores") == []
    )


def test_the_lean_forest_is_in_use_and_is_scikit_learns_own(make_table):
    problem, new = split_problem(make_table, "multiclass", 0)
    cls, params = CLASSES["RandomForestClassifier"], {"n_estimators": 12, "random_state": 3}
    ours, theirs = fit_quickly(cls, params, problem), cls(**params).fit(problem.x, problem.y)
    grown = forests._trees(theirs, problem.x.astype(np.float32), problem.y)
    assert forests._repeats(theirs.estimators_[0], grown)
    assert not forests._repeats(theirs.estimators_[0], grown)
    assert ours.get_params() == theirs.get_params()
    assert np.array_equal(ours.predict_proba(new), theirs.predict_proba(new))
    assert np.array_equal(ours.feature_importances_, theirs.feature_importances_)
