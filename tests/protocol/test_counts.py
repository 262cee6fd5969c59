"""The steps for counts, against a pipeline written out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import heldout
from heldout.errors import HeldoutError

RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.poisson(np.geomspace(0.05, 40, 12), (90, 12))).add_prefix("otu")
FRAME = COUNTS.assign(
    change=RNG.normal(size=90),
    y=RNG.normal(size=90),
    part=["train"] * 40 + ["holdout"] * 20 + ["test"] * 30,
)
# Common in the whole table, but not in the rows that the model is fitted on.
FRAME.loc[40:, "otu0"] = 7


def compare(steps, **more):
    entry = {"estimator": "sklearn.linear_model.Ridge", "steps": steps} | more
    data = {"target": "y", "split": "part", "group": False}
    config = {"data": data, "selection": {"method": "holdout"}, "algorithms": {"it": entry}}
    return heldout.compare(FRAME, config)


@pytest.mark.parametrize("last", ["log", "clr"])
def test_they_are_fitted_on_the_training_rows_before_scaling(last):
    steps = {"relative_abundance": {"columns": "^otu"}, "prevalence": {}, last: {}}
    result = compare(steps, grid={"prevalence.min_share": [0.3]})
    counts = FRAME.filter(like="otu")
    shares = counts.div(counts.sum(axis=1), axis=0).loc[:, (counts[:40] > 0).mean() >= 0.3]
    shares += shares[:40][shares > 0].min(axis=None)
    x = np.log(shares.div(gmean(shares, axis=1), axis=0) if last == "clr" else shares)
    x = x.assign(change=FRAME.change)
    assert "otu0" not in x
    expected = make_pipeline(StandardScaler(), Ridge()).fit(x[:40], FRAME.y[:40]).predict(x[60:])
    tested = result.predictions.query("algorithm == 'it'")
    np.testing.assert_allclose(tested.prediction, expected)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (["log"], "'change' has negative values"),
        ({"log": {"exclude": ["chang"]}}, "'chang' is no feature"),
        ({"pca": {}, "clr": {"exclude": "change"}}, "Put them first"),
        ({"clr": {"exclude": "change"}, "prevalence": {}}, "the last of the steps"),
    ],
)
def test_what_is_no_count_is_refused_before_any_fit(steps, cause):
    with pytest.raises(HeldoutError, match=cause):
        compare(steps)
