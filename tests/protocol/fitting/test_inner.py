import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from heldout.errors import HeldoutError
from heldout.protocol.fitting import inner
from heldout.protocol.model import refit


@pytest.mark.parametrize("stopping", [True, "auto"])
@pytest.mark.parametrize("dependence", [{"groups": 30}, {"time": True}])
def test_boosting_stops_on_whole_groups_or_later_rows(
    make_table, study, monkeypatch, stopping, dependence
):
    seen, fit = [], HistGradientBoostingClassifier.fit

    def watched(self, x, y, **given):
        seen.append((x["x0"], given["X_val"]["x0"]))
        return fit(self, x, y, **given)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched)
    monkeypatch.setattr(inner, "AUTOMATIC_STOPPING", 50)
    entry = {
        "params": {"early_stopping": stopping},
        "grid": {"max_iter": [2, 3]},
        "preprocess": "none",
    }
    run = study(
        make_table(rows=300, x=np.arange(300.0)[:, None], **dependence), {"boosting": entry}
    )
    run.swept("boosting")
    refit(run.algorithms["boosting"], {"max_iter": 2}, run.development)
    assert len(seen) == 2
    for fitted, held in seen:
        if "time" in dependence:
            assert fitted.max() < held.min()
        else:
            assert not set(fitted % 30) & set(held % 30)


def test_an_estimators_own_folds_keep_groups_whole(make_table, study):
    run = study(
        make_table("regression", groups=20), {"a": {"estimator": "sklearn.linear_model.LassoCV"}}
    )
    [lasso] = refit(run.algorithms["a"], {}, run.development).pipeline.estimators
    ids = run.train.units.ids
    assert [bool(set(ids[fit]) & set(ids[score])) for fit, score in lasso.cv] == [False] * 5


@pytest.mark.parametrize(
    ("estimator", "params"),
    [
        ("neural_network.MLPClassifier", {"early_stopping": True}),
        ("linear_model.SGDClassifier", {"early_stopping": True}),
        ("svm.SVC", {"probability": True}),
        ("ensemble.GradientBoostingClassifier", {"n_iter_no_change": 3}),
    ],
)
def test_random_inner_splits_are_refused_only_where_they_leak(make_table, study, estimator, params):
    entries = {"a": {"estimator": f"sklearn.{estimator}", "params": params}}
    assert study(make_table(), entries).algorithms["a"].params == params
    with pytest.raises(HeldoutError, match="breaks groups"):
        study(make_table(groups=20), entries)
    with pytest.raises(HeldoutError, match="breaks the order in time"):
        study(make_table(time=True), entries)
