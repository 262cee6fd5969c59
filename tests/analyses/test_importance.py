import pytest


def by_feature(findings):
    return {row["feature"]: row for row in findings.tables["importance"]}


@pytest.mark.parametrize("method", ["holdout", "cv"])
def test_a_linear_models_importance_is_twice_the_variance_it_explains(analyse, make_frame, method):
    selection = {"metric": "mse", "method": method}
    found = analyse("importance", make_frame(3000), data={"target": "y"}, selection=selection)
    rows = by_feature(found)
    assert set(rows) == {"signal", "noise", "site"}
    signal = rows["signal"]
    assert signal["importance"] == pytest.approx(2 * 2**2, abs=signal["high"] - signal["low"])
    assert signal["high"] - signal["low"] < 2.5
    assert abs(rows["noise"]["importance"]) < 0.02


def test_more_shuffles_do_not_pass_for_more_rows(analyse, make_frame):
    few, many = (
        by_feature(analyse("importance", make_frame(), {"repeats": n}, data={"target": "y"}))[
            "signal"
        ]
        for n in (10, 160)
    )
    assert many["high"] - many["low"] > 0.7 * (few["high"] - few["low"])


def test_a_wide_table_tries_its_likeliest_columns(analyse):
    data = {"generator": "gaussian", "params": {"features": 60, "informative": 2, "separation": 2}}
    found = analyse("importance", None, {"limit": 4}, data=data)
    assert len(by_feature(found)) == 4
    assert set(list(by_feature(found))[:2]) == {"x1", "x2"}
