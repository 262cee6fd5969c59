import json

import pytest


@pytest.fixture
def clone(finished, tmp_path):
    finished.sh(f"dvc remote add -d shelf {tmp_path / 'remote'} && dvc push")
    finished.commit("remote")
    finished.sh(f"git clone -q . {tmp_path / 'clone'}")
    clone = type(finished)(tmp_path / "clone")
    clone.sh("dvc pull")
    return clone


def test_a_clone_recomputes_only_what_changes(clone, original):
    assert clone.run("dvc repro") == []
    assert clone.sh("git status --porcelain") == ""
    clone.configure(selection={"metric": "accuracy"})
    assert "collect" not in clone.run("dvc repro")
    assert "accuracy" in json.loads(clone.numbers["metrics.json"])


@pytest.mark.slow
def test_looks_made_in_two_clones_merge(clone, finished):
    for study, seeds in ((finished, (2, 3)), (clone, (2, 4))):
        for seed in seeds:
            study.run(f"snakemake --config seed={seed}")
        study.sh("git checkout -q results && git add ledger && git commit -q -m looks")
    clone.sh("git pull -q --no-rebase --no-edit")
    clone.run()
    assert clone.summary["looks"] == 4


@pytest.mark.slow
def test_experiments_of_every_kind_are_compared_and_counted(finished):
    change = "dvc exp run -S config/config.yaml:"
    finished.sh(f"{change}seed=2 --temp --name apart")
    finished.sh(f"{change}seed=3 --queue --name queued && dvc exp run --run-all")
    finished.sh(f"{change}algorithms.logistic.grid.C=[1e-5] --name here")
    assert finished.summary["algorithms"]["logistic"]["params"]["C"] == 1e-5
    assert finished.summary["looks"] == 4
    shown, history = finished.sh("dvc exp show --csv"), finished.sh("heldout history")
    for name in ("apart", "queued", "here"):
        assert name in shown
        assert name in history
    assert "auroc_low" in shown
    assert "seed: 1 → 2" in history
    assert "auroc_of_logistic" in finished.sh("dvc metrics diff HEAD apart")
    finished.sh("dvc plots diff HEAD apart --out ../plots")
    assert "logistic" in (finished / "../plots/index.html").read_text()
