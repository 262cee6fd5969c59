import numpy as np
import pytest
from sklearn import ensemble, linear_model, metrics, neighbors, neural_network, svm, tree
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from heldout.config.analyses import ANALYSES
from heldout.learners import LEARNERS


def test_least_squares_follows_its_known_curve(analyse):
    settings = {"data": {"generator": "linear", "rows": 4000}, "algorithms": {"linear": {}}}
    options = {"shares": [0.0125, 1], "repeats": 40}
    found = analyse("learning_curve", None, options, selection={"metric": "mse"}, **settings)
    few, many = found.tables["learning_curve"]
    assert (few["rows"], many["rows"]) == (30, 2400)
    # With n rows and p = 10 normal features: (n - p - 1) / n, and (n + 1)(n - 2) / (n (n - p - 2)).
    assert few["training"] == pytest.approx(19 / 30, abs=3 * few["training_se"])
    assert few["held_out"] / many["held_out"] == pytest.approx(31 * 28 / (30 * 18), rel=0.12)


def test_early_stopping_lands_before_an_overfitted_end(analyse):
    boosting = {
        "boosting": {
            "grid": {"max_iter": [40]},
            "params": {"min_samples_leaf": 2, "max_leaf_nodes": 8},
        }
    }
    settings = {"data": {"generator": "gaussian", "rows": 200}, "algorithms": boosting}
    found = analyse("learning_curve", None, {"shares": [1], "repeats": 1}, **settings)
    [stop] = found.tables["capacity_best"]
    assert stop["best_value"] < stop["best_on_training"] == 80
    assert (np.diff([row["training"] for row in found.tables["capacity_curve"]]) < 0).all()
    assert "early stopping" in " ".join(found.sentences)


# By preset: the parameter along the curve, a small grid, and the classifier and regressor.
PLAIN = {
    "logistic": ("C", [0.01, 1, 100], linear_model.LogisticRegression, None),
    "ridge": ("alpha", [0.1, 10, 1000], None, linear_model.Ridge),
    "lasso": ("alpha", [0.01, 0.1, 0.5], None, linear_model.Lasso),
    "sgd": ("max_iter", [5], linear_model.SGDClassifier, linear_model.SGDRegressor),
    "tree": ("max_depth", [3], tree.DecisionTreeClassifier, tree.DecisionTreeRegressor),
    "knn": ("n_neighbors", [5], neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor),
    "svm": ("C", [0.1, 1, 10], svm.SVC, svm.SVR),
    "forest": (
        "min_samples_leaf",
        [5],
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
    ),
    "boosting": (
        "max_iter",
        [10],
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
    ),
    "mlp": ("max_iter", [10], neural_network.MLPClassifier, neural_network.MLPRegressor),
}
FIXED = {
    "forest": {"n_estimators": 5},
    "logistic": {"tol": 1e-8},
    "lasso": {"tol": 1e-8},
    "svm": {"tol": 1e-7},
}


def test_every_preset_with_a_capacity_is_compared():
    own_tests = {"kernel", "extra_trees", "lightgbm", "xgboost", "catboost"}  # test_presets.py
    assert set(PLAIN) == {name for name in LEARNERS if LEARNERS[name].capacity} - own_tests


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("preset", "numeric"), [(name, k) for name, row in PLAIN.items() for k in (0, 1) if row[2 + k]]
)
def test_each_presets_curve_is_that_of_plain_fits(preset, numeric, context_of):
    parameter, values, *classes = PLAIN[preset]
    cls, fixed = classes[numeric], FIXED.get(preset, {})
    fixed = fixed | {"random_state": 0} if "random_state" in cls().get_params() else fixed
    context = context_of(
        data={"generator": "linear" if numeric else "gaussian", "rows": 120},
        algorithms={preset: {"grid": {parameter: values}, "params": fixed, "preprocess": "none"}},
        analyses={"learning_curve": {"shares": [1], "repeats": 1}},
    )
    curve = ANALYSES["learning_curve"].complete(context).tables["capacity_curve"]
    assert len(curve) >= 3 and len({row["training"] for row in curve}) > 1
    table, [split] = context.development.table, context.development.splits
    algorithm = context.candidates.algorithms[preset]
    for row in curve:
        model = cls(**algorithm.params | {parameter: row["value"]})
        if numeric and algorithm.scale_target:
            model = TransformedTargetRegressor(model, transformer=StandardScaler())
        model.fit(table.x[split.fit], table.y[split.fit])
        for part, rows in (("training", split.fit), ("held_out", split.score)):
            theirs = plain_loss(row["metric"], model, table.x[rows], table.y[rows])
            assert row[part] == pytest.approx(theirs, rel=1e-4, abs=1e-6), (row["value"], part)


def plain_loss(metric, model, x, y):
    if metric == "MSE":
        return metrics.mean_squared_error(y, model.predict(x))
    if metric == "Hinge loss":
        return metrics.hinge_loss(y, model.decision_function(x))
    loss = {"Brier score": metrics.brier_score_loss, "Log loss": metrics.log_loss}[metric]
    return loss(y, model.predict_proba(x)[:, 1])
