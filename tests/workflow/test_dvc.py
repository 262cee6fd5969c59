import json
import os
import shlex

import pytest


@pytest.fixture
def clone(finished, tmp_path):
    finished.sh(f"dvc remote add -d shelf {tmp_path / 'remote'} && dvc push")
    finished.commit("remote")
    finished.sh(f"git clone -q . {tmp_path / 'clone'}")
    clone = type(finished)(tmp_path / "clone")
    clone.sh("dvc pull")
    return clone


@pytest.mark.slow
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


@pytest.mark.slow
def test_import_url_works_in_data_and_a_read_only_cache_stops_no_rerun(finished, made_up, tmp_path):
    made_up(seed=1).to_csv(tmp_path / "second.csv", index=False)
    finished.sh(f"dvc import-url {tmp_path}/second.csv data/imported.csv && cp ../*.csv data/")
    finished.sh("heldout replicate ../second.csv && git add data")
    pointers = [".gitignore", "imported.csv.dvc", "patients.csv.dvc", "replications/second.csv.dvc"]
    assert finished.sh("git ls-files data").split() == [f"data/{name}" for name in pointers]

    finished.sh("dvc config cache.type hardlink && dvc commit --force && dvc checkout --relink")
    assert (finished / "results/report.html").stat().st_nlink > 1
    cache = {p: p.read_bytes() for p in (finished / ".dvc/cache/files").rglob("*") if p.is_file()}
    # Root may write to read-only files, unless it gives up that right.
    user = "setpriv --bounding-set=-dac_override " * (os.geteuid() == 0)
    assert "evaluate" in finished.run(f"{user}snakemake --forceall")
    assert finished.summary["looks"] == 1
    assert {path: path.read_bytes() for path in cache} == cache


@pytest.mark.slow
def test_a_study_may_lie_in_a_path_of_odd_characters(folder, made_up):
    made_up().to_csv(folder / "t {y} [1]*.csv", index=False)
    for name, tracked in (("{x} it's", False), ('a "b" [c]*? %s', True)):
        study = type(folder)(folder / name)
        output = folder.sh(f"heldout init {shlex.quote(name)} --data t*.csv --target outcome")
        assert ("path with braces" not in output) == tracked
        assert (study / "data/t {y} [1]*.csv.dvc").exists() == tracked
        assert study.sh("git status --porcelain") == ""
        study.configure(algorithms={"tree": {"grid": {"max_depth": [2]}}})
        assert "Report:" in study.sh("dvc repro" if tracked else "heldout run")
