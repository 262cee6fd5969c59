import numpy as np
import pytest


def test_the_statistic_is_the_studys_own_and_a_real_effect_beats_every_shuffle(
    analyse, context_of, make_frame
):
    frame, data = make_frame(), {"target": "y"}
    facts = analyse("permutation", frame, {"repeats": 19}, data=data).facts
    sweeps = context_of(frame, data=data).selection.sweeps
    ridge, baseline = (sweeps[name].candidates[0].score for name in ("ridge", "baseline"))
    assert (facts["score"], facts["lead"]) == (ridge, baseline - ridge)
    assert (facts["p"], facts["significant"]) == (1 / 20, True)


@pytest.mark.parametrize("generator", ["gaussian", "subjects", "drift"])
def test_p_values_on_noise_are_not_small(analyse, generator):
    data = {"generator": generator, "rows": 100, "params": {"features": 3, "effect": 0}}
    if generator == "drift":
        # So short a series may hold only one class in its holdout.
        data["params"]["task"] = "regression"
    grid = {"knn": {"grid": {"n_neighbors": [1, 3, 9]}}}
    p = [
        analyse("permutation", None, {"repeats": 4}, data=data, seed=seed, algorithms=grid).facts[
            "p"
        ]
        for seed in range(16)
    ]
    # Uniform on 0.2, 0.4, ..., 1: mean 0.6 and variance 0.08.
    assert np.mean(p) == pytest.approx(0.6, abs=3 * np.sqrt(0.08 / 16))


def test_every_shuffle_keeps_a_rare_class_in_the_holdout(analyse, make_frame):
    frame = make_frame(60).assign(y=["case"] * 4 + ["control"] * 56)
    assert analyse("permutation", frame, {"repeats": 20}, data={"target": "y"}).facts["failed"] == 0
