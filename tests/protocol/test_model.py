import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from heldout.errors import HeldoutError
from heldout.protocol.format1 import migrate_model
from heldout.protocol.model import refit
from heldout.protocol.persistence import load_model, save_model


def test_predictions_equal_scikit_learns_with_the_users_seed(make_table, study):
    params = {"n_estimators": 9, "random_state": 5}
    entry = {"params": params | {"class_weight": {"c0": 1, "c1": 4, "c2": 1}}}
    run = study(make_table("multiclass"), {"forest": entry})
    ours = refit(run.algorithms["forest"], {"max_depth": 3}, run.development).predict(run.test)
    forest = RandomForestClassifier(max_depth=3, class_weight={0: 1, 1: 4, 2: 1}, **params)
    theirs = make_pipeline(StandardScaler(), forest).fit(run.train.x, run.train.y)
    assert np.array_equal(ours.scores, theirs.predict_proba(run.test.x))
    assert np.array_equal(ours.predicted, theirs.predict(run.test.x))


@pytest.mark.parametrize(
    ("task", "entry", "decision"),
    [
        (
            "multilabel",
            {"preset": "svm", "steps": {"select": {"k": 3}, "pca": {}}},
            {"threshold": 0.3},
        ),
        ("multiclass", {"preset": "tree"}, {"calibration": "isotonic"}),
        ("multioutput", {"preset": "sgd", "steps": {"select": {"k": 3}}}, {}),
        ("binary", {"column": "score"}, {"policy": "threshold"}),
    ],
)
def test_a_saved_model_predicts_the_same(make_table, study, tmp_path, task, entry, decision):
    table = make_table(task, extra={"score": np.linspace(0, 9, 120)})
    run = study(table, {"it": entry}, decision=decision)
    model = refit(run.algorithms["it"], {}, run.development)
    save_model(tmp_path / "model", model)
    before, after = model.predict(run.test), load_model(tmp_path / "model").predict(run.test)
    assert np.array_equal(before.predicted, after.predicted)
    assert np.array_equal(before.scores, after.scores)


def test_a_failed_refit_says_why(make_table, study):
    run = study(make_table(), {"logistic": {}})
    with pytest.raises(HeldoutError, match="cannot be fitted on 72 rows"):
        refit(run.algorithms["logistic"], {"l1_ratio": 1, "solver": "lbfgs"}, run.development)


def test_rows_that_a_model_cannot_take_are_refused(make_table, study):
    run = study(make_table(), {"svm": {"preprocess": "none"}})
    run.test.x[0, 0] = np.nan
    with pytest.raises(HeldoutError, match="contains NaN"):
        refit(run.algorithms["svm"], {}, run.development).predict(run.test)


def test_a_model_stored_by_format_1_predicts_by_its_own_encoding(make_table):
    fitted = LinearRegression().fit(np.vstack([np.eye(3), np.zeros(3)]), [1, 10, 100, 0])
    # Category 1 and the missing value have indicators; category 0 was never seen.
    encoder = {
        "numbers": np.array([1]),
        "categories": [0],
        "indicators": [np.array([1, -1, 0, -1])],
    }
    encoder |= {"median": np.array([7.0]), "mean": np.array([1.0]), "scale": np.array([2.0])}
    scorer = {"target": {"task": "regression", "columns": ("y",)}, "encoder": encoder, "steps": ()}
    scorer |= {"target_scale": (1000, 2), "estimators": (fitted,)}
    x = np.array([[1, 5], [np.nan, np.nan], [0, 1], [9, 3]])
    model = migrate_model({"scorer": scorer, "decider": {}})
    predicted = model.predict(make_table("regression", rows=4, x=x)).predicted
    np.testing.assert_allclose(predicted, 1000 + 2 * np.array([12, 103, 0, 1]))
