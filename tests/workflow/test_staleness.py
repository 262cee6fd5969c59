"""Never stale, never wasted."""

import os
import shutil
import time

import pytest

import heldout
from heldout.config import read_config

CLOSING = {"conclude", "figures", "report"}
ESTIMATOR = """\
from sklearn.dummy import DummyClassifier
class Mine(DummyClassifier):
    def predict(self, X):
        return (X[:, 1] > {}).astype(int)
    def predict_proba(self, X):
        import numpy
        return numpy.eye(2)[self.predict(X)]
"""


def stages(titles):
    return {title.split()[0] for title in titles}


def test_a_rerun_does_nothing(finished):
    assert finished.run() == finished.run("snakemake") == []
    assert finished.sh("git status --porcelain") == ""


def test_adding_an_algorithm_sweeps_only_that_one(finished):
    before, algorithms = finished.summary, {"tree": {}}
    algorithms |= read_config(finished / "config/config.yaml")["algorithms"]
    finished.configure(algorithms=algorithms)
    ran = finished.run()
    assert {title.split()[1] for title in ran if stages([title]) <= {"sweep", "refit"}} == {"tree"}
    for name, found in before["algorithms"].items():
        assert finished.summary["algorithms"][name]["test"] == found["test"]


@pytest.mark.slow
def test_a_change_that_spares_the_fitted_rows_fits_nothing_again(finished):
    before = finished.summary["headline"]
    finished.configure(analyses={"subgroups": {"by": "site"}})
    finished.sh("snakemake --dry-run")
    ran = stages(finished.run("snakemake"))
    assert "partition" in ran
    assert not ran & {"sweep", "refit", "select"}
    assert finished.summary["headline"] == before
    assert "Nothing to be done" in finished.sh("snakemake")


def test_changing_the_level_refits_nothing_and_is_no_new_look(finished):
    before = finished.summary["headline"]
    finished.configure(inference={"level": 0.8})
    assert stages(finished.run()) == {"check", "bootstrap", *CLOSING}
    assert finished.summary["headline"]["low"] > before["low"]
    assert finished.summary["looks"] == 1


@pytest.mark.slow
def test_data_replaced_by_an_older_file_are_noticed(finished, made_up):
    before = finished.numbers
    made_up(seed=5).to_csv(finished / "data/patients.csv", index=False)
    os.utime(finished / "data/patients.csv", (0, 0))
    assert "delete config/rows.lock" in finished.sh("snakemake", code=1)
    assert finished.numbers == before
    (finished / "config/rows.lock").unlink()
    finished.run("snakemake")
    assert finished.numbers["metrics.json"] != before["metrics.json"]
    assert finished.summary["looks"] == 1  # These are other patients.


def test_changed_library_code_recomputes_but_is_no_new_look(finished, tmp_path):
    before = finished.numbers
    package = shutil.copytree(heldout.__path__[0], tmp_path / "upgrade/src/heldout")
    shutil.copytree(heldout.__path__[0] + "/../../workflow", tmp_path / "upgrade/workflow")
    with (package / "seeds.py").open("a") as file:
        file.write("# upgraded\n")
    assert "sweep" in stages(finished.run(env={"PYTHONPATH": str(package.parent)}))
    assert finished.numbers == before
    assert finished.summary["looks"] == 1


@pytest.mark.slow
def test_editing_an_estimator_sweeps_it_again(fresh):
    fresh.configure(algorithms={"mine": {"estimator": "mine.Mine"}, "tree": {}})
    (fresh / "mine.py").write_text(ESTIMATOR.format(0))
    fresh.run()
    before = fresh.summary["algorithms"]["mine"]["test"]["accuracy"]
    (fresh / "mine.py").write_text(ESTIMATOR.format(9))
    assert [title for title in fresh.run() if title.startswith("sweep")] == ["sweep mine 1/1"]
    assert fresh.summary["algorithms"]["mine"]["test"]["accuracy"] != before
    assert fresh.summary["looks"] == 2


@pytest.mark.slow
def test_upgrading_an_estimators_library_sweeps_it_again(fresh, tmp_path):
    packages = tmp_path / "site-packages"
    fresh.configure(algorithms={"mine": {"estimator": "theirs.Mine"}})
    path = os.pathsep.join([str(packages), os.environ.get("PYTHONPATH", "")])
    for release in (1, 2):
        shutil.rmtree(packages, ignore_errors=True)
        (packages / f"theirs-{release}.dist-info").mkdir(parents=True)
        (packages / "theirs.py").write_text(f"{ESTIMATOR.format(release)}__version__ = {release}")
        assert "sweep mine 1/1" in fresh.run(env={"PYTHONPATH": path})


@pytest.mark.slow
def test_a_config_edited_while_jobs_wait_does_not_reach_them(fresh, original):
    running = fresh.start("snakemake --cores 1")
    while not list(fresh.path.glob("work/collect/*/manifest.json")):
        assert running.poll() is None
        time.sleep(0.01)
    fresh.configure(seed=2)
    assert "in progress" in fresh.sh("heldout run", code=1)
    running.communicate()
    assert fresh.numbers == original.numbers


def test_damaged_files_are_noticed_and_made_again(finished, original):
    for place in ("work", "results/store"):
        for model in finished.path.glob(f"{place}/refit/*/*/model.pkl.zst"):
            model.write_bytes(b"junk")
    (finished / "results/tables/sweep.csv").write_text("edited")
    (finished / "results/figures/mine.png").write_text("mine")
    assert "damaged" in finished.sh("heldout predict data/patients.csv --out p.csv", code=1)
    assert stages(finished.run()) == {"refit", "select", "evaluate", "export"}
    [kept] = finished.path.glob("results/tables/sweep.edited-*.csv")
    assert kept.read_text() == "edited"
    kept.unlink()
    assert finished.numbers == original.numbers
    assert (finished / "results/figures/mine.png").read_text() == "mine"


@pytest.mark.slow
def test_clean_loses_no_result(finished):
    old = finished.numbers["predictions.csv"]
    finished.configure(seed=2)
    finished.run("heldout run && heldout clean")
    assert len(list(finished.path.glob("work/partition/*"))) == 1
    kept = finished.path.glob("work/evaluate/*/public/tables/predictions.csv")
    assert old in [path.read_bytes() for path in kept]
    assert finished.run() == []


@pytest.mark.slow
def test_checking_out_a_and_setting_b_again(finished):
    a = finished.numbers
    finished.configure(seed=2)
    finished.run("dvc repro")
    finished.commit("B")
    b = finished.numbers
    assert a != b
    # Only the verdicts are made again: they now count B's look.
    assert stages(finished.run("git checkout -q HEAD~ && dvc checkout && dvc repro")) == CLOSING
    assert (finished.numbers, finished.summary["looks"]) == (a, 2)
    finished.configure(seed=2)
    assert finished.run("dvc repro") == []
    assert finished.numbers == b
    finished.sh("git checkout -q -- . && git checkout -q -")  # No ledger file stands in the way.
