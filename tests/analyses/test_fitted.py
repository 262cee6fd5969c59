import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from heldout.analyses.simulation.fitted import fit_population
from heldout.config import parse_config
from heldout.data.collect import collect


def table_of(frame=None, **data):
    return collect(parse_config({"data": data}), frame)


def drawn(table, rows=6000, **params):
    return fit_population(table, params, 1).sample(rows, np.random.default_rng(0))


def separation(table):
    """The distance between the class means that the best linear score implies."""
    half = len(table) // 2
    model = LogisticRegression().fit(table.x[:half], table.y[:half])
    auroc = roc_auc_score(table.y[half:], model.decision_function(table.x[half:]))
    return np.sqrt(2) * stats.norm.ppf(auroc)


@pytest.mark.parametrize("effect", [0, 0.5, 1])
def test_the_dial_runs_from_no_effect_to_the_observed_one(effect):
    pilot = table_of(generator="gaussian", rows=1500, params={"features": 4, "separation": 1.5})
    assert separation(drawn(pilot, effect=effect)) == pytest.approx(1.5 * effect, abs=0.2)


def test_wide_noise_is_not_taken_for_an_effect():
    # Taken at face value, these class means would lie 2 √(100 / 100) = 2 apart.
    pilots = [
        collect(
            parse_config(
                {
                    "seed": seed,
                    "data": {"generator": "noise", "rows": 100, "params": {"features": 100}},
                }
            )
        )
        for seed in range(3)
    ]
    assert np.mean([separation(drawn(pilot, 3000)) for pilot in pilots]) < 1


def test_columns_keep_their_distributions_and_correlations(make_frame):
    frame = make_frame(800)
    frame["skewed"] = np.exp(frame.signal + 0.5 * np.random.default_rng(5).normal(size=800))
    pilot = table_of(frame, target="y")
    new, names = drawn(pilot), [feature.name for feature in pilot.schema.features]
    before, after = (pd.DataFrame(table.x, columns=names) for table in (pilot, new))
    assert after.isna().mean().to_numpy() == pytest.approx(before.isna().mean(), abs=0.02)
    assert after.median().to_numpy() == pytest.approx(before.median(), abs=0.1)
    assert after.corr("spearman").to_numpy() == pytest.approx(before.corr("spearman"), abs=0.1)
    assert len(after.merge(before)) < 0.01 * len(after)


@pytest.mark.parametrize("generator", ["subjects", "drift"])
def test_groups_and_time_keep_their_likeness(generator):
    params = {"task": "regression", "features": 3, "correlation": 0.8}
    new = drawn(table_of(generator=generator, rows=1000, params=params), effect=0)
    near = new.units.ids[1:] == new.units.ids[:-1] if generator == "subjects" else slice(None)
    for values in (new.y, new.x[:, 0]):
        assert np.corrcoef(values[1:][near], values[:-1][near])[0, 1] == pytest.approx(0.8, abs=0.1)
    assert new.units.noun == {"subjects": "group", "drift": "block of time"}[generator]
