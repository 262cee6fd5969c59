import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, roc_auc_score

from heldout.report import curves
from heldout.report.curves import GRID, THRESHOLDS
from heldout.stats.units import Units


def sample(rows, seed=0):
    rng = np.random.default_rng(seed)
    case = rng.random(rows) < 0.4
    return case, 1 / (1 + np.exp(-1.0 * case - rng.normal(size=rows))), rng


def weights_of(ids, rng, kind="row"):
    return curves.resample_weights(Units(kind, np.asarray(ids, dtype=np.uint64)), rng, 200)


@pytest.mark.parametrize(("rows", "decimals"), [(80, 9), (80, 1), (5000, 9)])
def test_areas_match_scikit_learn_on_the_rows_and_on_resamples(rows, decimals):
    case, score, rng = sample(rows)
    score, weights = score.round(decimals), weights_of(range(rows), rng)[:, :3]
    roc, precision = curves.roc(case, score, weights), curves.precision(case, score, weights)
    for draw, weight in enumerate(weights.T):
        area = roc_auc_score(case, score, sample_weight=weight)
        assert np.trapezoid(roc[draw], GRID) == pytest.approx(area, abs=0.003)
        average = average_precision_score(case, score, sample_weight=weight)
        assert precision[draw, 1:].mean() == pytest.approx(average, abs=0.005)


def test_net_benefit_follows_its_definition():
    case, probability, _ = sample(300)
    probability = probability.round(2)
    flagged = probability >= THRESHOLDS[:, None]
    odds = THRESHOLDS / (1 - THRESHOLDS)
    expected = (flagged & case).mean(axis=1) - (flagged & ~case).mean(axis=1) * odds
    assert curves.net_benefit(case, probability, np.ones((300, 1)))[0] == pytest.approx(expected)


def test_calibration_matches_scikit_learn():
    case, probability, _ = sample(600)
    mean, shares, size = curves.calibration(case[:, None], probability[:, None], np.ones((600, 1)))
    observed, predicted = calibration_curve(case, probability, n_bins=10)
    assert (mean, shares[0], size.sum()) == (pytest.approx(predicted), pytest.approx(observed), 600)


def test_a_perfect_curve_still_has_a_band():
    case = np.arange(40) < 12
    drawn = curves.roc(case, case * 1.0, weights_of(range(40), np.random.default_rng(0)))
    low, high = curves.band(drawn, 0.95, trials=12)
    assert low == pytest.approx(binomtest(12, 12).proportion_ci(method="wilson").low)
    assert high == pytest.approx(1)


def test_copies_of_a_row_in_its_group_do_not_narrow_the_band():
    case, score, rng = sample(100)

    def width(copies, ids, kind):
        drawn = curves.roc(case.repeat(copies), score.repeat(copies), weights_of(ids, rng, kind))
        low, high = curves.band(drawn, 0.95)
        return (high - low).mean()

    alone = width(1, range(100), "row")
    assert width(9, np.arange(100).repeat(9), "group") == pytest.approx(alone, rel=0.15)
    assert width(9, range(900), "row") < 0.5 * alone


def test_roc_band_covers_the_true_curve():
    points = [20, 60, 120]
    truth, covered = norm.cdf(1 + norm.ppf(GRID[points])), []
    for seed in range(100):
        case, score, rng = sample(100, seed)
        drawn = curves.roc(case, score, weights_of(range(100), rng))
        low, high = curves.band(drawn, 0.95, case.sum())
        covered.append((low[points] <= truth) & (truth <= high[points]))
    assert 0.92 <= np.mean(covered) < 1
