import numpy as np
import pytest
from scipy import stats

from heldout.errors import HeldoutError
from heldout.protocol.grids import expand


def test_grids_are_crossed_joined_and_free_of_repeats():
    settings = expand([{"a": [1, 2], "b": "x"}, {"b": ["x"], "a": [2, None]}], None, 0)
    assert settings == ({"a": 1, "b": "x"}, {"a": 2, "b": "x"}, {"a": None, "b": "x"})


@pytest.mark.parametrize(
    ("name", "law"), [("uniform", stats.uniform(2, 998)), ("loguniform", stats.loguniform(2, 1000))]
)
def test_draws_follow_their_distribution(name, law):
    values = [setting["a"] for setting in expand([{"a": {name: [2, 1000]}}], 500, 0)]
    assert len(values) == 500
    assert stats.kstest(values, law.cdf).pvalue > 0.01


@pytest.mark.parametrize("name", ["randint", "lograndint"])
def test_whole_numbers_include_both_ends_and_may_run_out(name):
    assert sorted(s["a"] for s in expand([{"a": {name: [1, 4]}}], 30, 0)) == [1, 2, 3, 4]


def test_a_draw_ignores_the_order_of_the_grid():
    a, b = {"uniform": [0, 1]}, list(range(9))
    assert expand([{"a": a, "b": b}], 5, 3) == expand([{"b": b[::-1], "a": a}], 5, 3)


def test_a_budget_samples_a_huge_grid_that_is_otherwise_refused():
    grid = [dict.fromkeys("abcdefghij", range(100))]
    assert len(expand(grid, 7, 0)) == 7
    with pytest.raises(HeldoutError, match="limit"):
        expand(grid, None, 0)


@pytest.mark.parametrize(
    "values",
    [
        [],
        {},
        {"normal": [0, 1]},
        {"loguniform": [0, 1]},
        {"randint": [1, 2.5]},
        {"uniform": [0, np.inf]},
        {"uniform": 3},
    ],
)
def test_bad_values_are_refused(values):
    with pytest.raises(HeldoutError, match="`a"):
        expand([{"a": values}], 5, 0)
