import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor

from heldout.errors import HeldoutError
from heldout.protocol.fitting.minibatch import SCHEDULES, SLOPES, train
from heldout.protocol.fitting.problem import Problem
from heldout.protocol.model import refit


def problem_of(table):
    return Problem((table.x - 1) / 3, table.y, table.schema.target, table)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("loss", SLOPES)
def test_batches_of_one_row_are_scikit_learns_descent(make_table, loss, schedule):
    regression = loss in SGDRegressor.loss_functions
    cls = SGDRegressor if regression else SGDClassifier
    problem = problem_of(make_table("regression" if regression else "multiclass"))
    params = {"loss": loss, "learning_rate": schedule, "alpha": 0.3, "max_iter": 3}
    params |= {"shuffle": False, "tol": None}
    *_, ours = train(cls, params | {"batch_size": 1}, problem)
    theirs = cls(**params).fit(problem.x, problem.y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-8)
    np.testing.assert_allclose(ours.predict(problem.x), theirs.predict(problem.x), atol=1e-8)


def test_batches_reach_the_penalised_optimum(make_table):
    problem = problem_of(make_table())
    params = {"loss": "log_loss", "alpha": 1 / 120, "max_iter": 400, "random_state": 0}
    *_, ours = train(SGDClassifier, params | {"batch_size": 30}, problem)
    exact = LogisticRegression().fit(problem.x, problem.y)
    np.testing.assert_allclose(
        ours.predict_proba(problem.x), exact.predict_proba(problem.x), atol=0.01
    )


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
