import numpy as np
import pytest
from sklearn.metrics import mean_squared_error
from sklearn.neighbors import KNeighborsRegressor


def test_least_squares_follows_its_known_curve(analyse):
    settings = {"data": {"generator": "linear", "rows": 4000}, "algorithms": {"linear": {}}}
    options = {"shares": [0.0125, 1], "repeats": 40}
    found = analyse("learning_curve", None, options, selection={"metric": "mse"}, **settings)
    few, many = found.tables["learning_curve"]
    assert (few["rows"], many["rows"]) == (30, 2400)
    # With n rows and p = 10 normal features: (n - p - 1) / n, and (n + 1)(n - 2) / (n (n - p - 2)).
    assert few["training"] == pytest.approx(19 / 30, abs=3 * few["training_se"])
    assert few["held_out"] / many["held_out"] == pytest.approx(31 * 28 / (30 * 18), rel=0.12)


def test_losses_over_capacity_are_scikit_learns(analyse, context_of):
    knn = {"knn": {"grid": {"n_neighbors": [5]}, "preprocess": "none"}}
    settings = {"data": {"generator": "linear", "rows": 200}, "algorithms": knn}
    found, development = analyse("learning_curve", **settings), context_of(**settings).development
    table, [split] = development.table, development.splits
    for row in found.tables["capacity_curve"]:
        model = KNeighborsRegressor(row["value"]).fit(table.x[split.fit], table.y[split.fit])
        for part, rows in (("training", split.fit), ("held_out", split.score)):
            theirs = mean_squared_error(table.y[rows], model.predict(table.x[rows]))
            assert row[part] == pytest.approx(theirs, abs=1e-9)
    assert found.tables["capacity_best"][0]["best_on_training"] == 1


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
