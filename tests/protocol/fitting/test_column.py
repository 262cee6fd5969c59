import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

from heldout.errors import HeldoutError
from heldout.protocol.model import refit


@pytest.mark.parametrize("sign", [1, -1])
def test_a_score_keeps_its_ranking_and_is_cut_at_youdens_best(make_table, study, sign):
    grade = np.round(2 * make_table().y + np.random.default_rng(0).normal(size=120))
    run = study(make_table(extra={"grade": sign * grade}), {"old": {"column": "grade"}})
    model = refit(run.algorithms["old"], {}, run.development)
    expected = roc_auc_score(run.test.y, sign * run.test.extra["grade"])
    assert run.metric.score(run.test.y, model.predict(run.test)) == pytest.approx(expected)
    false, true, _ = roc_curve(run.train.y, sign * run.train.extra["grade"])
    fitted = balanced_accuracy_score(run.train.y, model.predict(run.train).predicted)
    assert fitted == pytest.approx((1 + max(true - false)) / 2)


def test_a_forecast_stands_as_it_is_but_for_its_holes(make_table, study):
    forecast = np.where(np.arange(120) % 3, np.arange(120.0), np.nan)
    run = study(make_table("regression", extra={"f": forecast}), {"old": {"column": "f"}})
    predicted = refit(run.algorithms["old"], {}, run.development).predict(run.test).predicted
    expected = np.nan_to_num(run.test.extra["f"], nan=np.nanmedian(run.train.extra["f"]))
    assert np.array_equal(predicted, expected)


@pytest.mark.parametrize(
    ("task", "values", "params", "words"),
    [
        ("multiclass", np.arange(120.0), {}, "two classes"),
        ("binary", np.full(120, "high"), {}, "no numbers"),
        ("binary", np.arange(120.0), {"probability": True}, "outside 0 to 1"),
        ("binary", np.arange(120.0), {"direction": "low"}, "Did you mean 'lower'"),
    ],
)
def test_mistakes_are_named(make_table, study, task, values, params, words):
    with pytest.raises(HeldoutError, match=words):
        study(make_table(task, extra={"s": values}), {"old": {"column": "s", "params": params}})
