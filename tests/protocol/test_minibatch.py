import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor

from heldout.errors import HeldoutError
from heldout.learners.minibatch import SCHEDULES, SLOPES
from heldout.learners.sgd import SGD
from heldout.protocol.model import refit


def fitted_in_batches(cls, params, size, table):
    ours, given = SGD.adapt(cls, params | {"batch_size": 2}, table.schema.target)
    x = (table.x - 1) / 3
    return ours(**given | {"batch_size": size}).fit(x, table.y), x


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("loss", SLOPES)
def test_batches_of_one_row_are_scikit_learns_descent(make_table, loss, schedule):
    regression = loss in SGDRegressor.loss_functions
    cls = SGDRegressor if regression else SGDClassifier
    table = make_table("regression" if regression else "multiclass")
    params = {"loss": loss, "learning_rate": schedule, "alpha": 0.3, "max_iter": 3}
    params |= {"shuffle": False, "tol": None}
    ours, x = fitted_in_batches(cls, params, 1, table)
    theirs = cls(**params).fit(x, table.y)
    np.testing.assert_allclose(ours.coef_.ravel(), theirs.coef_.ravel(), atol=1e-8)
    np.testing.assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-8)
    assert hasattr(ours, "predict_proba") == hasattr(theirs, "predict_proba")
    if hasattr(ours, "predict_proba"):
        np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-8)


def test_batches_reach_the_penalised_optimum(make_table):
    table = make_table()
    params = {"loss": "log_loss", "alpha": 1 / 120, "max_iter": 400, "random_state": 0}
    ours, x = fitted_in_batches(SGDClassifier, params, 30, table)
    exact = LogisticRegression().fit(x, table.y)
    np.testing.assert_allclose(ours.predict_proba(x), exact.predict_proba(x), atol=0.01)


def test_epochs_are_swept_in_one_run_that_the_refit_repeats(make_table, study):
    entry = {"params": {"batch_size": 8}, "grid": {"max_iter": [1, 4, 9]}}
    run = study(make_table("regression"), {"sgd": entry})
    holdout = run.development.table.take(run.development.splits[0].score)
    for candidate in run.swept("sgd").candidates:
        model = refit(run.algorithms["sgd"], candidate.params, run.development)
        assert candidate.score == run.metric.score(holdout.y, model.predict(holdout))


def test_what_batches_cannot_do_is_refused_or_done_row_by_row(make_table, study):
    found = study(make_table(), {"sgd": {"params": {"penalty": "l1"}}}).algorithms["sgd"]
    assert "batch_size" not in found.settings[0]
    with pytest.raises(HeldoutError, match="does not work with mini-batches"):
        study(make_table(), {"sgd": {"params": {"penalty": "l1", "batch_size": 8}}})
