from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heldout.config.inference import InferenceConfig
from heldout.stats.inference import estimate
from heldout.stats.moments import SamplingMoments
from heldout.stats.nested import across_folds


def test_the_corrected_t_matches_scikit_learns_example(shared, make):
    frame = pd.read_csv(shared / "moons_fold_auc.csv")
    fold = replace(make(rows=10)[0], fitted_rows=90)
    moments = across_folds(
        [SamplingMoments(gap, 0, 0, 0, 0, 9) for gap in frame["rbf"] - frame["linear"]],
        [replace(fold, repeat=k // 10) for k in range(100)],
    )
    t = moments.statistic(0.95)
    assert (t, moments.tail(t)) == pytest.approx((0.7503, 0.2274), abs=1e-4)


def nested(folds, target):
    return estimate(folds, "m0", target, "auroc", InferenceConfig(), 1, only_primary=True)


def test_the_headline_follows_each_folds_own_choice(make):
    folds = [replace(make(seed=k)[0], chosen=f"m{k % 2}") for k in range(4)]
    target = make()[1]
    own = [nested([fold], target).scores[fold.chosen]["auroc"].value for fold in folds]
    found = nested(folds, target)
    assert found.headline.value == pytest.approx(np.mean(own))
    assert found.headline.value < found.scores["m0"]["auroc"].value
    assert (found.headline.method, found.unit_count) == ("Nadeau–Bengio", 320)


def test_repeats_are_not_new_data(make):
    folds, target = [make(seed=k)[0] for k in range(5)], make()[1]
    repeated = [replace(fold, repeat=r) for r in range(20) for fold in folds]
    pooled = nested([make(rows=400)[0]], target).headline
    found = nested(repeated, target)
    assert found.headline.high - found.headline.low > 0.9 * (pooled.high - pooled.low)
    assert found.unit_count == 400


def test_perfect_folds_still_leave_doubt(make):
    headline = nested(
        [make(rows=20, signals=[20], seed=k)[0] for k in range(5)], make()[1]
    ).headline
    assert 0.9 < headline.low < headline.value == 1
