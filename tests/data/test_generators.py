import numpy as np
import pytest
from scipy import spatial, stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.generators import draw, find_generator
from heldout.data.generators.populations import GENERATORS
from heldout.errors import HeldoutError


def sample(name, rows, seed=0, **params):
    return find_generator(name, params, "data").sample(rows, np.random.default_rng(seed))


def config(name, seed=1, **data):
    return parse_config({"seed": seed, "data": {"generator": name, "rows": 120, **data}})


@pytest.mark.parametrize("features", [1, 7, 50])
def test_the_best_auroc_follows_the_normal_formula_whatever_the_features(features):
    drawn = sample("gaussian", 40_000, features=features, separation=1.2)
    best = roc_auc_score(drawn.y, drawn.x.sum(axis=1))
    assert best == pytest.approx(stats.norm.cdf(1.2 / np.sqrt(2)), abs=0.008)


def test_every_pair_of_classes_lies_the_separation_apart_with_its_priors():
    drawn = sample("gaussian", 60_000, features=7, informative=5, separation=2, priors=[4, 3, 2, 1])
    means = np.array([drawn.x[drawn.y == k].mean(axis=0) for k in range(4)])
    assert spatial.distance.pdist(means) == pytest.approx(2, abs=0.06)
    assert np.abs(means[:, 5:]).max() < 0.05
    assert np.bincount(drawn.y) / 60_000 == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.01)


def test_a_line_fitted_to_one_sample_is_right_for_another():
    first, second = (sample("linear", 20_000, seed, noise=0.5) for seed in (1, 2))
    errors = second.y - LinearRegression().fit(first.x, first.y).predict(second.x)
    assert errors.std() == pytest.approx(0.5, abs=0.01)


def test_the_bowl_hides_from_a_line():
    drawn = sample("nonlinear", 20_000)
    assert LinearRegression().fit(drawn.x, drawn.y).score(drawn.x, drawn.y) < 0.005
    assert LinearRegression().fit(drawn.x**2, drawn.y).score(drawn.x**2, drawn.y) > 0.45


def test_neighbouring_rows_are_as_alike_as_asked():
    visits = sample("subjects", 30_000, visits=3, correlation=0.6, effect=0)
    assert np.corrcoef(visits.x[0::3, 0], visits.x[2::3, 0])[0, 1] == pytest.approx(0.6, abs=0.03)
    assert (visits.y[0::3] == visits.y[2::3]).all()
    series = sample("drift", 30_000, task="regression", correlation=0.8).y
    assert np.corrcoef(series[1:], series[:-1])[0, 1] == pytest.approx(0.8, abs=0.02)


def test_only_the_patch_of_an_image_is_active():
    drawn = sample("images", 20_000, side=6, patch=2, brightness=1)
    glow = (drawn.x[drawn.y == 1].mean(axis=0) - drawn.x[drawn.y == 0].mean(axis=0)).reshape(6, 6)
    assert glow == pytest.approx(np.pad(np.ones((2, 2)), 2), abs=0.07)


@pytest.mark.parametrize("name", GENERATORS)
def test_no_effect_leaves_no_trace_of_the_target(name):
    drawn = sample(name, 20_000, effect=0)
    for x in (drawn.x.sum(axis=1), (drawn.x[:, :2] ** 2).sum(axis=1)):
        # The drifting series is worth about 2,000 independent rows.
        assert abs(np.corrcoef(x, drawn.y)[0, 1]) < 0.08


@pytest.mark.parametrize("name", GENERATORS)
def test_a_generator_is_a_studys_data_and_simulations_build_the_same_schema(name):
    collected, quick = collect(config(name)).schema, sample(name, 10).schema
    for field in ("target", "features", "group", "time"):
        assert getattr(collected, field) == getattr(quick, field)


def test_the_seed_decides_the_rows():
    first, again, other = (draw(config("gaussian", seed))[0] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("gausian", {}, "Did you mean 'gaussian'"),
        ("gaussian", {"params": {"seperation": 1}}, "Did you mean 'separation'"),
        ("gaussian", {"params": {"separation": -1}}, "data.params.separation"),
        ("gaussian", {"params": {"separation": float("inf")}}, "finite"),
        ("gaussian", {"params": {"classes": 5, "features": 2}}, "at least 4"),
        ("gaussian", {"params": {"classes": 3, "priors": [1, 1]}}, "2 priors for 3 classes"),
        ("linear", {"params": {"informative": 11}}, "only 10 features"),
        ("images", {"params": {"patch": 20}}, "larger than the image"),
        ("gaussian", {"rows": 10**9}, "limit"),
        ("fitted", {}, "cannot be their source"),
        ("nowhere.rows", {}, "No module named 'nowhere'"),
        ("operator.add", {}, "failed: TypeError"),
        ("operator.is_", {}, "returned a bool"),
    ],
)
def test_mistakes_are_named(name, data, words):
    with pytest.raises(HeldoutError, match=words):
        draw(config(name, **data))
