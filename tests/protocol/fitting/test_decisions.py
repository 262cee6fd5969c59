import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from heldout.errors import HeldoutError
from heldout.protocol.model import refit
from heldout.protocol.splits import folds
from heldout.seeds import derive_seed


def predictions(run, name, params=None):
    return refit(run.algorithms[name], params or {}, run.development).predict(run.test)


@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_equals_scikit_learns_on_folds_of_whole_groups(make_table, study, task, method):
    table = make_table(task, rows=200, groups=40)
    run = study(table, {"svm": {"params": {"tol": 1e-8}}}, decision={"calibration": method})
    splits = folds(run.train, 5, derive_seed(run.algorithms["svm"].seed, "decision"))
    theirs = CalibratedClassifierCV(
        make_pipeline(StandardScaler(), SVC(tol=1e-8)),
        method=method,
        cv=[(split.fit, split.score) for split in splits],
        ensemble=False,
    )
    expected = theirs.fit(run.train.x, run.train.y).predict_proba(run.test.x)
    ours = predictions(run, "svm")
    assert ours.probabilistic
    np.testing.assert_allclose(
        ours.scores, expected[:, 1] if task == "binary" else expected, atol=1e-3
    )


@pytest.mark.parametrize("name", ["logistic", "svm", "baseline"])
def test_costs_give_the_threshold_of_theory(make_table, study, name):
    run = study(
        make_table(rows=300), {"logistic": {}, "svm": {}}, decision={"costs": {"c1": {"c0": 4}}}
    )
    found = predictions(run, name)
    assert found.probabilistic
    assert np.array_equal(found.predicted, found.scores > 1 / (1 + 4))


def test_costs_among_three_classes(make_table, study):
    decision = {"costs": {"c0": {"c2": 9}, "c1": {"c1": -2}}}
    found = predictions(
        study(make_table("multiclass"), {"logistic": {}}, decision=decision), "logistic"
    )
    p0, p1, p2 = found.scores.T
    assert np.array_equal(
        found.predicted, np.argmin([p1 + p2, p0 - 2 * p1 + p2, 9 * p0 + p1], axis=0)
    )


def test_the_threshold_for_balanced_accuracy_is_near_the_share_of_cases(make_table, study):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8000, 1))
    y = (rng.random(8000) < expit(2 * x[:, 0] - 3.5)).astype(int)
    run = study(make_table(x=x, y=y), {"logistic": {}}, decision={"policy": "threshold"})
    [threshold] = refit(run.algorithms["logistic"], {}, run.development).rule.thresholds
    assert logit(threshold) == pytest.approx(logit(y.mean()), abs=0.5)


@pytest.mark.parametrize(
    ("metric", "decision"),
    [
        ("f1", {"policy": "threshold"}),
        ("accuracy", {"threshold": 0.1}),
        ("brier", {"calibration": "isotonic"}),
    ],
)
def test_the_sweep_scores_what_the_refit_will_decide(make_table, study, metric, decision):
    entry = {"grid": {"n_neighbors": [4, 9]}}
    run = study(make_table("multilabel"), {"knn": entry}, metric, decision=decision)
    holdout = run.development.table.take(run.development.splits[0].score)
    for candidate in run.swept("knn").candidates:
        model = refit(run.algorithms["knn"], candidate.params, run.development)
        assert candidate.score == pytest.approx(run.metric.score(holdout.y, model.predict(holdout)))


@pytest.mark.parametrize(
    ("task", "decision", "words"),
    [
        ("regression", {"calibration": "sigmoid"}, "is for classes"),
        ("multiclass", {"threshold": 0.2}, "3 classes"),
        ("binary", {"policy": "threshold", "metric": "auroc"}, "No threshold changes"),
        ("binary", {"policy": "cost"}, "go together"),
        ("binary", {"costs": {"c0": {"C1": 2}}}, "Did you mean 'c1'"),
    ],
)
def test_mistakes_are_named(make_table, study, task, decision, words):
    with pytest.raises(HeldoutError, match=words):
        study(make_table(task), {"knn": {}}, decision=decision)
