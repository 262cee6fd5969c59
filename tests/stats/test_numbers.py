import pytest

from heldout.stats import numbers
from heldout.stats.estimates import Interval


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((0.81234, 0.70123, 0.90456), "0.81 (0.70 to 0.90)"),
        ((0.99412, 0.95123, 0.99951), "0.994 (0.951 to 1.000)"),
        ((12345.6, 10987.6, 14321.1), "12,300 (11,000 to 14,300)"),
        ((-0.001, -0.2, 0.2), "0.00 (−0.20 to 0.20)"),
        ((2.345e-7, 1.234e-7, 3.456e-7), "2.3e−07 (1.2e−07 to 3.5e−07)"),
        ((1.5, 1.0, float("inf")), "1.50 (1.00 to ∞)"),
        ((0.5, 0.5, 0.5), "0.500"),
        ((0.12345, None, None), "0.123"),
        ((None, None, None), "–"),
    ],
)
def test_digits_follow_the_interval(given, expected):
    assert numbers.interval(Interval(*given)) == expected


@pytest.mark.parametrize(
    ("p", "expected"), [(1e-9, "< 0.001"), (0.0494, "0.049"), (0.256, "0.26"), (1, "> 0.99")]
)
def test_p_values(p, expected):
    assert numbers.p_value(p) == expected


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [numbers.share(part, 1000) for part in (0, 1, 999, 1000)]
    assert shares == ["0 (0%)", "1 (<1%)", "999 (>99%)", "1,000 (100%)"]


def test_an_interval_that_excludes_zero_prints_no_zero():
    assert numbers.interval(Interval(2.6, 1.1, 4800)) == "3 (1 to 4,800)"
    assert numbers.interval(Interval(-0.1, -0.3, -0.0004)) == "−0.10 (−0.30 to −0.0004)"
    assert numbers.interval(Interval(2.6, -1.1, 4800)) == "0 (0 to 4,800)"
