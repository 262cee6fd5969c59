from itertools import permutations

import pytest

from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.protocol.selection import rank, select, selection_checks
from heldout.protocol.trials import Trial
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import Target

AUROC, BRIER = (primary_metric(n, Target("binary", ("y",), ("a", "b"))) for n in ("auroc", "brier"))


def swept(scores, name="it", estimator="own.Model", key="C", metric=AUROC):
    """`scores` goes by the parameter's value; text is a failure."""
    algorithm = Algorithm(name, estimator, settings=tuple({key: value} for value in scores))
    trials = [
        Trial(i, 0, 1.0, None, score) if isinstance(score, str) else Trial(i, 0, 1.0, score)
        for i, score in enumerate(scores.values())
    ]
    return rank(algorithm, trials, metric)


def best(found):
    return found.candidates[found.best].params


def test_the_middle_of_tied_settings_wins_in_any_order():
    for order in permutations({0.1: 0.2, 1: 0.3, 10: 0.1 + 0.2, 100: 0.3}.items()):
        assert best(swept(dict(order))) == {"C": 10}


def test_of_two_tied_settings_the_simpler_wins():
    assert best(swept({3: 0.8, 9: 0.8}, key="n_neighbors")) == {"n_neighbors": 9}
    assert best(swept({None: 0.8, 9: 0.8}, key="max_depth")) == {"max_depth": 9}


def test_a_loss_is_made_small():
    sweeps = [swept({1: 0.3, 2: 0.1}, "a", metric=BRIER), swept({1: 0.2}, "b", metric=BRIER)]
    assert (best(sweeps[0]), select(sweeps, BRIER).chosen) == ({"C": 2}, "a")


def test_of_tied_algorithms_the_simplest_wins_and_never_the_baseline():
    linear = "sklearn.linear_model.LogisticRegression"
    sweeps = [
        swept({1: 0.5}, "baseline"),
        swept({1: 0.4}, "a", "sklearn.svm.SVC"),
        swept({1: 0.4}, "b", linear),
        swept({1: 0.4}, "c", linear),
    ]
    assert {select(order, AUROC).chosen for order in permutations(sweeps)} == {"b"}


def test_the_run_fails_if_every_fit_does():
    with pytest.raises(HeldoutError, match="it, 2 fits: no room for 1"):
        select(
            [swept({1: 0.5}, "baseline"), swept({1: "no room for 1", 2: "no room for 2"})], AUROC
        )


@pytest.mark.parametrize(
    ("key", "scores", "status"),
    [
        ("C", {1: 0.6, 2: 0.7, 3: 0.8}, "failed"),
        ("C", {1: 0.9, 2: 0.7, 3: 0.8}, "failed"),
        ("C", {1: 0.6, 2: 0.9, 3: 0.8}, "passed"),
        ("C", {1: 0.9, 2: 0.9, 3: 0.8}, "passed"),
        ("n_neighbors", {1: 0.9, 2: 0.7, 3: 0.8}, "passed"),
        ("max_depth", {1: 0.6, 2: 0.7, 3: 0.8, None: 0.7}, "passed"),
        ("C", {1: 0.6}, "skipped"),
    ],
)
def test_the_edge_of_a_grid(key, scores, status):
    edge, fits = selection_checks(select([swept(scores, key=key)], AUROC))
    assert (edge.code, edge.status, fits.status) == ("grid_edge", status, "passed")


def test_failed_fits_are_a_failed_check():
    _, fits = selection_checks(select([swept({1: 0.5, 2: "singular"})], AUROC))
    assert (fits.status, fits.message) == ("failed", "it, 1 fit: singular.")
