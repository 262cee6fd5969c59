import numpy as np
import pytest
from scipy import stats


@pytest.mark.parametrize("generator", ["gaussian", "subjects", "drift"])
def test_noise_passes_no_more_often_than_the_level_by_any_unit(analyse, generator):
    data = {"generator": generator, "rows": 400, "params": {"features": 400, "effect": 0}}
    facts = analyse("screen", data=data).facts
    assert 0 < facts["uncorrected"] <= stats.binom.ppf(0.999, 400, 0.05)
    assert facts["bonferroni"] == 0


def test_corrections_are_scipys_and_find_the_patch(analyse):
    params = {"side": 6, "patch": 2, "brightness": 1}
    found = analyse("screen", data={"generator": "images", "rows": 300, "params": params})
    rows = found.tables["screen"]
    p = np.array([row["p"] for row in rows])
    assert {row["feature"] for row in rows[:4]} == {"x15", "x16", "x21", "x22"}
    assert [row["p_bh"] for row in rows] == pytest.approx(stats.false_discovery_control(p))
    assert found.facts["bonferroni"] == (p <= 0.05 / 36).sum() >= 4
