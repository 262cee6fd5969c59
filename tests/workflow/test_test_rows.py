"""The test rows stay closed through edits, new draws and leaks, in real studies."""

import json
import os
import pty

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.config import read_config


def parts(study):
    return pd.read_csv(study / "results/tables/partition.csv").part


@pytest.mark.slow
def test_edits_after_exploring_move_no_row_and_a_new_seed_is_announced(fresh, original):
    fresh.run("heldout run --until select")
    fresh.commit("explored")
    assert "config/rows.lock" in fresh.sh("git ls-files")
    (fresh / "config/rows.lock").unlink()  # Git's own folder has a copy.
    table = pd.read_csv(fresh / "data/patients.csv")
    edited = table.assign(age=np.log(table.age), marker=table.marker.round(2))[::-1]
    edited.replace("none", "well").to_csv(fresh / "data/patients.csv", index=False)
    fresh.run()
    assert list(parts(fresh))[::-1] == list(parts(original))
    assert (fresh.summary["rows"]["test_explored"], fresh.summary["looks"]) == (0, 1)

    explored = parts(fresh) != "test"
    fresh.run("heldout run -- --config seed=2")
    count = (explored & (parts(fresh) == "test")).sum()
    assert fresh.summary["rows"]["test_explored"] == count > 0
    assert f"Of the 30 test rows, {count} served earlier" in fresh.output


@pytest.fixture
def leaky(made_up):
    frame = made_up()
    return frame.assign(therapy=np.where(frame.outcome == "relapse", "second line", "none"))


def test_a_leak_stops_the_run_before_any_look_until_it_is_accepted(fresh, leaky):
    leaky.to_csv(fresh / "data/patients.csv", index=False)
    ran = fresh.run(code=1)
    assert "select" in ran
    assert all(
        words in fresh.output for words in ("'therapy'", "data.drop", "accept: [target_leak]")
    )
    assert not (fresh / "ledger").exists()
    assert not (fresh / "results/metrics.json").exists()

    fresh.configure(accept=["target_leak"])
    fresh.run()
    assert fresh.summary["looks"] == 1
    assert json.loads(fresh.numbers["metrics.json"])["accepted_target_leak"] == 1
    assert "target_leak" in fresh.output
    assert (fresh / "results/report.html").read_text().count("target_leak") >= 3


def test_compare_raises_on_a_leak(leaky):
    with pytest.raises(heldout.HeldoutError, match="'therapy'"):
        heldout.compare(leaky, {"data": {"target": "outcome"}})


@pytest.mark.parametrize(
    ("answer", "drop", "accept"), [("no", ["therapy"], None), ("Y", None, ["target_leak"])]
)
def test_init_asks_at_a_terminal(answer, drop, accept, folder, leaky):
    leaky.to_csv(folder / "table.csv", index=False)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    output = folder.sh("heldout init study --data table.csv --target outcome", stdin=terminal)
    assert "known at the time of prediction?" in output
    config = read_config(folder / "study/config/config.yaml")
    assert (config["data"].get("drop"), config.get("accept")) == (drop, accept)


@pytest.mark.slow
def test_init_takes_a_table_that_a_rule_makes(folder, made_up):
    made_up().to_csv(folder / "raw.csv", index=False)
    rule = 'rule prepare:\n  input: "raw.csv"\n  output: "made/t.csv"\n'
    rule += '  shell: "cp {input} {output}"\n'
    (folder / "Snakefile").write_text(f"import heldout\ninclude: heldout.SNAKEFILE\n{rule}")
    assert "90 train" in folder.sh("heldout init . --data made/t.csv --target outcome")
    made_up(200).to_csv(folder / "raw.csv", index=False)
    assert "120 train" in folder.sh("heldout check")


@pytest.mark.slow
def test_a_temporary_experiment_counts_in_a_subfolder_of_a_dvc_project(folder, made_up):
    made_up().to_csv(folder / "table.csv", index=False)
    folder.sh("git init -q && dvc init -q && heldout init a/b --data table.csv --target outcome")
    study = type(folder)(folder / "a/b")
    study.configure(algorithms={"logistic": {"grid": {"C": [1]}}})
    study.commit("start")
    study.sh("dvc exp run --temp -S config/config.yaml:seed=2")
    study.run()
    assert study.summary["looks"] == 2
    assert study.summary["rows"]["test_explored"] > 0
