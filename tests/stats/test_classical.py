import numpy as np
import pandas as pd
import pytest
from scipy import stats

from heldout.stats import classical
from heldout.stats.predictions import Predictions, Target
from heldout.stats.ranks import Auroc

ALTERNATIVES = ["two-sided", "greater", "less"]


def test_delong_matches_proc(shared):
    frame = pd.read_csv(shared / "aSAH.csv")
    truth = (frame["outcome"] == "Poor").to_numpy().astype(int)
    ndka = Auroc(truth, frame["ndka"].to_numpy())
    assert ndka.value == pytest.approx(0.6119580, abs=1e-7)
    assert classical.delong_variance(truth, ndka.changes()) == pytest.approx(0.0031908, abs=1e-7)
    test = classical.delong(truth, frame["wfns"].to_numpy(), frame["s100b"].to_numpy(), "two-sided")
    assert (test.statistic, test.p) == pytest.approx((2.2089836, 0.0271758), abs=1e-7)


@pytest.mark.parametrize(("pairs", "p"), [((70, 59), 0.378688), ((10, 30), 0.002221), ((0, 0), 1)])
def test_mcnemar_matches_statsmodels(pairs, p):
    assert classical.mcnemar(*pairs, "two-sided").p == pytest.approx(p, abs=1e-6)


@pytest.mark.parametrize("alternative", ALTERNATIVES[1:])
@pytest.mark.parametrize("right", [0, 31, 40])
def test_binomial_matches_scipy(right, alternative):
    expected = stats.binomtest(right, 40, 0.6, alternative).pvalue
    assert classical.binomial(right, 40, 0.6, alternative).p == pytest.approx(expected)


def test_chance_is_the_share_of_the_commonest_class():
    truth = np.repeat([0, 1], [80, 20])
    predicted = np.repeat([0, 1], [95, 5])
    target = Target("binary", ("y",), ("0", "1"))
    exact, rough = classical.against_chance(
        truth, Predictions(predicted), target, "two-sided", 0, 0
    )
    assert exact.p == pytest.approx(2 * stats.binom.sf(84, 100, 0.8))
    assert (rough.statistic, rough.p) == pytest.approx(stats.chisquare([85, 15], [80, 20]))


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_correlation_tests_match_scipy_and_each_other(make, alternative):
    evaluation, target = make("regression", signals=[0.15])
    truth, model, rng = evaluation.truth, evaluation.predictions["m0"], np.random.default_rng(0)
    student, permuted = classical.against_chance(truth, model, target, alternative, 4000, rng)
    expected = stats.pearsonr(truth, model.predicted, alternative=alternative).pvalue
    assert student.p == pytest.approx(expected)
    assert permuted.p == pytest.approx(expected, abs=0.04)
