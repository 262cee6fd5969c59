import numpy as np
import pytest
from scipy import stats

from heldout.errors import HeldoutError

LOGISTIC = {"logistic": {"grid": {"C": [1]}}}
OWN = """
import pandas as pd

def rows(rows, rng, effect=1, slope=1):
    dose = rng.normal(size=rows)
    arm = rng.choice(["a", "b"], rows)
    y = effect * slope * dose + rng.normal(size=rows)
    return pd.DataFrame({"dose": dose, "arm": arm, "y": y})

def always_on(n, rng):
    return rows(n, rng)
"""


@pytest.fixture
def simulate(analyse):
    def simulate(params=None, generator="gaussian", data=(), algorithms=LOGISTIC, **simulation):
        data = {"generator": generator, "rows": 100, "params": params, **dict(data)}
        return analyse("simulation", data=data, algorithms=algorithms, simulation=simulation)

    return simulate


def rank_sum_power(separation, cases):
    """Of a two-sided 5% test with as many controls, by the normal approximation."""
    auroc, z = stats.norm.cdf(separation / np.sqrt(2)), [separation / np.sqrt(2)] * 2
    both = stats.multivariate_normal(cov=[[1, 0.5], [0.5, 1]], seed=0).cdf(z)
    variance = (auroc * (1 - auroc) + 2 * (cases - 1) * (both - auroc**2)) / cases**2
    needed = 0.5 + stats.norm.ppf(0.975) * np.sqrt((2 * cases + 1) / 12) / cases
    return stats.norm.sf((needed - auroc) / np.sqrt(variance))


def test_power_truth_and_error_rates_agree_with_theory(simulate):
    found = simulate({"features": 1, "separation": 0.5}, sizes=[400], replicates=100)
    [row] = found.tables["power"]
    assert row["power"] == pytest.approx(rank_sum_power(0.5, 40), abs=3 * row["power_se"])
    assert row["true_score"] == pytest.approx(stats.norm.cdf(0.5 / np.sqrt(2)), abs=0.004)
    assert row["power_se"] == pytest.approx(np.sqrt(row["power"] * (1 - row["power"]) / 100))
    assert row["coverage"] > 0.95 - 3 * np.sqrt(0.95 * 0.05 / 100)
    assert row["false_findings"] < 0.05 + 3 * np.sqrt(0.95 * 0.05 / 100)
    assert row["test_optimism"] == pytest.approx(0, abs=3 * row["test_optimism_se"])


def test_choosing_among_many_is_optimistic_whichever_way_the_metric_runs(simulate):
    many = {f"knn{k}": {"preset": "knn", "grid": {"n_neighbors": [k]}} for k in (1, 2, 3)}
    many |= {"tree": {"grid": {"max_depth": [2, 4, 8], "max_features": [1, 2, 3]}}}
    found = simulate(
        {"effect": 0}, "linear", algorithms=many, sizes=[40], replicates=40, no_effect=False
    )
    [row] = found.tables["power"]
    assert row["holdout_optimism"] > 2 * row["holdout_optimism_se"]
    assert row["best_on_test_optimism"] > row["test_optimism"]
    assert row["regret"] > 0
    assert row["false_findings"] is None


def test_protocols_meet_the_same_samples_and_the_best_is_named(simulate):
    protocols = {"tiny": {"partition": {"test": 0.06}}, "large": {"partition": {"test": 0.4}}}
    protocols["twin"] = protocols["tiny"]
    found = simulate(
        {"features": 2, "separation": 1.5}, sizes=[100], replicates=12, protocols=protocols
    )
    tiny, large, twin = found.tables["power"]
    assert twin == tiny | {"protocol": "twin"}
    assert found.facts["best_protocol"] == "large"
    assert found.tables["protocols"][1]["behind_best"] == pytest.approx(
        large["power"] - tiny["power"]
    )


def test_a_size_gives_the_same_row_whatever_other_sizes_there_are(simulate):
    alone, among = (simulate(sizes=sizes, replicates=3) for sizes in ([80], [80, 40]))
    assert alone.tables["power"][0] == among.tables["power"][1]


def test_studies_that_cannot_run_are_counted_and_find_nothing(simulate):
    found = simulate({"priors": [9, 1], "separation": 9}, sizes=[20], replicates=20)
    [row] = found.tables["power"]
    assert row["replicates"] == 20
    assert 0 < row["failed"] < 20
    assert row["power"] <= 1 - row["failed"] / 20
    assert "too few" in found.sentences[-1]


def test_the_studys_roles_and_score_columns_are_kept(simulate):
    params = {"features": 2, "informative": 1, "separation": 2}
    small = {"sizes": [100], "replicates": 4, "no_effect": False}
    blind = simulate(params, data={"drop": "x1"}, **small)
    column = simulate(params, algorithms={"marker": {"column": "x1"}}, **small)
    assert blind.tables["power"][0]["true_score"] == pytest.approx(0.5, abs=0.03)
    assert column.tables["power"][0]["true_score"] == pytest.approx(
        stats.norm.cdf(2**0.5), abs=0.02
    )


def test_a_users_function_is_a_generator_with_a_switch(simulate, tmp_path, monkeypatch):
    (tmp_path / "trial_rows.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    given = {"data": {"target": "y"}, "algorithms": {"linear": {}}, "sizes": [200], "replicates": 5}
    [row] = simulate({"slope": 3}, "trial_rows.rows", **given).tables["power"]
    assert row["power"] == 1
    assert row["false_findings"] <= 0.2
    assert row["true_score"] == pytest.approx(1, abs=0.04)
    with pytest.raises(HeldoutError, match="effect"):
        simulate(None, "trial_rows.always_on", **given)


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ({"partition": {"tset": 0.3}}, "Did you mean 'test'"),
        ({"partition": {"test": 0.9}}, "no rows are left"),
        ({"selection": {"metric": "f1"}}, "changes the metric"),
        ({"algorithms": {"lasso": {}}}, "not for a binary task"),
    ],
)
def test_a_wrong_protocol_is_refused_before_any_replicate(simulate, protocol, words):
    with pytest.raises(HeldoutError, match=words):
        simulate(protocols={"mine": protocol})
