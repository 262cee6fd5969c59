import numpy as np
import pytest
from scipy import stats

from heldout.analyses.monte_carlo import mean_and_error, size_needed


def needed(sizes, powers, replicates=10_000):
    found = [round(power * replicates) for power in powers]
    return size_needed(sizes, found, replicates, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("sizes", "basis"), [([50, 100, 400], "interpolated"), ([50, 100], "extrapolated")]
)
def test_the_size_for_a_z_test_is_the_textbooks(sizes, basis):
    textbook = ((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) / 0.2) ** 2
    size = needed(sizes, stats.norm.cdf(0.2 * np.sqrt(sizes) - stats.norm.ppf(0.975)))
    assert size.n == pytest.approx(textbook, abs=2)
    assert size.low < textbook < size.high
    assert size.basis == basis


def test_no_size_is_invented_outside_what_was_simulated():
    assert needed([100, 400], [0.9, 1]).basis == "at most"
    for sizes, powers in [([100, 400], [0.03, 0.02]), ([100, 400], [0.03, 0.04]), ([100], [0.5])]:
        assert needed(sizes, powers).n is None


def test_errors_match_scipy_and_a_rate_of_zero_is_not_exact():
    assert mean_and_error([1.0, None, 2.0, 4.0]) == pytest.approx((7 / 3, stats.sem([1, 2, 4])))
    assert mean_and_error([None]) == (None, None)
    assert mean_and_error([False] * 50)[1] > 0.01
