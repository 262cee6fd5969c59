from pathlib import Path

import heldout
from heldout.config import read_config

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, **changes):
    return heldout.compare(None, read_config(EXAMPLES / f"{name}.yaml") | changes)


def test_only_the_uncorrected_screen_finds_life_in_the_salmon():
    result = run("dead_salmon", analyses=["screen", {"permutation": {"repeats": 19}}])
    screen = result.findings["screen"].facts
    assert screen["uncorrected"] > screen["bonferroni"] == screen["bh"] == 0
    assert not result.summary["beats_baseline"]
    assert not result.findings["permutation"].facts["significant"]


def test_the_training_rows_choose_one_neighbour_and_held_out_rows_do_not():
    simulation = read_config(EXAMPLES / "choosing_k.yaml")["simulation"]
    small = simulation | {"sizes": [100], "replicates": 3}
    result = run("choosing_k", analyses=["learning_curve", "simulation"], simulation=small)
    [best] = result.findings["learning_curve"].tables["capacity_best"]
    assert best["best_on_training"] == 1 < min(best["best_value"], best["chosen_value"])
    assert len(result.findings["simulation"].tables["protocols"]) == 2


def test_softmax_regression_reads_digits():
    summary = run("digits", analyses=[]).summary
    assert summary["algorithms"]["softmax"]["test"]["accuracy"]["value"] > 0.93


def test_planning_shows_power_rising_with_size():
    simulation = {"sizes": [40, 400], "replicates": 8, "no_effect": False}
    found = run("planning", analyses=["simulation"], simulation=simulation).findings["simulation"]
    small, large = found.tables["power"]
    assert small["power"] < large["power"]
    assert small["true_score"] < large["true_score"] < 0.77
