import numpy as np
import pytest
from sklearn.metrics import root_mean_squared_error

import heldout
from heldout.errors import HeldoutError


def test_scores_are_scikit_learns_on_each_subgroups_test_rows(make_frame):
    frame = make_frame(900)
    frame.loc[frame.site == "west", "y"] *= -1
    frame.loc[::9, "site"] = None
    config = {"data": {"target": "y", "drop": "site"}, "algorithms": {"linear": {}}}
    result = heldout.compare(frame, config | {"analyses": [{"subgroups": {"by": "site"}}]})
    tested = result.predictions.query("algorithm == 'linear'")
    sites = frame.site.fillna("(missing)").to_numpy()[tested.row - 1]
    rows = result.findings["subgroups"].tables["subgroups"]
    assert [row["subgroup"] for row in rows] == ["north", "south", "west", "(missing)"]
    for row in rows:
        own = tested[sites == row["subgroup"]]
        assert row["score"] == pytest.approx(root_mean_squared_error(own.truth, own.prediction))
        assert row["low"] < row["score"] < row["high"]
    assert "some intervals do not overlap" in result.findings["subgroups"].sentences[0]


def test_numbers_are_cut_at_quartiles_and_every_nested_row_counts_once(analyse, make_frame):
    settings = {"data": {"target": "y"}, "selection": {"method": "nested", "repeats": 2}}
    rows = analyse("subgroups", make_frame(), {"by": "signal"}, **settings).tables["subgroups"]
    assert [row["rows"] for row in rows] == [50] * 4


def test_a_subgroup_of_one_class_or_a_few_rows_has_a_reason_and_no_score(analyse, make_frame):
    frame = make_frame(300)
    frame["y"], frame["site"] = frame.y > 0, np.where(frame.y > 2, "high", "low")
    frame.loc[:11, "site"] = "tiny"
    rows = analyse("subgroups", frame, {"by": "site"}, data={"target": "y"}).tables["subgroups"]
    reasons = {row["subgroup"]: row["reason"] for row in rows if row["score"] is None}
    assert reasons == {"high": "the test rows lack a class", "tiny": "fewer than 5 test rows"}


@pytest.mark.parametrize(("by", "words"), [("patient", "identifies"), ("ward", "limit is 30")])
def test_columns_that_would_name_people_are_refused(analyse, make_frame, by, words):
    frame = make_frame().assign(
        patient=np.arange(200) // 10, ward=[f"w{i % 50}" for i in range(200)]
    )
    with pytest.raises(HeldoutError, match=words):
        analyse("subgroups", frame, {"by": by}, data={"target": "y", "group": "patient"})
