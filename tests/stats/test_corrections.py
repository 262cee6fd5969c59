import numpy as np
import pytest
from scipy import stats

from heldout.stats.corrections import adjust

P = [0.003, 0.006, 0.020, 0.045, 0.600]


@pytest.mark.parametrize(("method", "rejected"), [("bonferroni", 2), ("bh", 3), ("none", 4)])
def test_reference_rejections(method, rejected):
    assert (adjust(P, method) < 0.05).sum() == rejected


def test_holm_steps_down_in_any_order():
    assert adjust([0.04, 0.01, 0.03, 0.005], "holm") == pytest.approx([0.06, 0.03, 0.06, 0.02])


def test_benjamini_hochberg_matches_scipy():
    p = np.random.default_rng(0).uniform(size=50) ** 3
    assert adjust(p, "bh") == pytest.approx(stats.false_discovery_control(p))


def test_an_empty_family_is_no_error():
    assert len(adjust([], "holm")) == 0
