import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.config import read_config


def test_the_python_api_gives_the_studys_numbers(original):
    config = read_config(original / "config/config.yaml")
    frame = pd.read_csv(original / config["data"].pop("path"))
    assert heldout.compare(frame, config).summary == original.summary


def test_only_evaluate_reads_the_test_rows(original):
    specs = [json.loads(path.read_text()) for path in (original / "work/specs").glob("*.json")]
    jobs = [spec for spec in specs if "stage" in spec]
    assert {job["stage"] for job in jobs if "test.npz" in json.dumps(job)} == {"evaluate"}


def test_in_snakemakes_graph_the_test_rows_reach_only_evaluate(fresh):
    listing = fresh.sh("snakemake --dry-run")
    inputs = re.findall(r"rule (\w+):\n\s+input: (.*)", listing)
    assert {rule for rule, files in inputs if "test.npz" in files} == {"evaluate"}
    assert {rule for rule, files in inputs if "table.npz" in files} == {"partition", "export"}
    # The model that was fitted on every row feeds no score.
    assert {rule for rule, files in inputs if "work/export/" in files} == {"publish"}


def test_git_gets_no_rows_predictions_or_models(original):
    tracked = original.sh("git ls-files results data work").split()
    small = ["metrics.json", "plots/scores.csv", "provenance.json", "summary.json"]
    pointers = ["data/.gitignore", "data/patients.csv.dvc"]
    assert tracked == pointers + [f"results/{name}" for name in small]
    assert original.sh("dvc config core.analytics").strip().lower() == "false"


@pytest.mark.slow
def test_config_mistakes_stop_the_run_before_any_job(fresh):
    fresh.configure(selection={"methd": "cv"})
    for command in ("heldout run", "snakemake"):
        assert "Did you mean 'method'?" in fresh.sh(command, code=1)
    fresh.configure(algorithms={"knn": {"grid": {"n_neighbours": [1]}}})
    errors = json.loads(fresh.sh("heldout check --json", code=1))["errors"]
    assert len(errors) == 2
    fresh.configure(selection={})
    assert "n_neighbors" in fresh.sh("heldout run", code=1)
    assert not list((fresh / "work").rglob("manifest.json"))


def test_the_run_fails_if_every_fit_does(fresh):
    (fresh / "broken.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Broken(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        raise RuntimeError('no luck')\n"
    )
    fresh.configure(algorithms={"mine": {"estimator": "broken.Broken"}})
    assert "no luck" in fresh.sh("heldout run", code=1)
    assert not (fresh / "ledger").exists()


def test_predict_matches_columns_by_name_and_agrees_with_the_evaluation(finished):
    table = pd.read_csv(finished / "data/patients.csv")
    new = table[["site", "marker", "age"]].copy()
    new.loc[len(new)] = ["east", 0.0, 60.0]
    new.to_csv(finished / "new.csv", index=False)
    (finished / "data/patients.csv").unlink()
    finished.sh("heldout predict new.csv --evaluated --out out.csv")
    out = pd.read_csv(finished / "out.csv", index_col="row")
    tested = pd.read_csv(finished / "results/tables/predictions.csv", index_col="row")
    tested = tested[tested.algorithm == finished.summary["chosen"]]
    assert list(tested.truth) == list(table.outcome[tested.index - 1])
    assert list(out.prediction[tested.index]) == list(tested.prediction)
    np.testing.assert_allclose(out.probability_relapse[tested.index], tested.score_relapse)
    assert out.unfamiliar.iloc[-1]
    assert "overwrite" in finished.sh("heldout predict new.csv --out new.csv", code=1)


@pytest.mark.slow
def test_replicate_takes_new_data_and_refuses_a_copy(finished, made_up):
    finished.sh("cp data/patients.csv copy.csv && heldout replicate copy.csv", code=1)
    assert not (finished / "data/replications/copy.csv").exists()
    made_up(200, seed=1).to_csv(finished / "second.csv", index=False)
    ran = finished.run("heldout replicate second.csv")
    assert {title.split()[0] for title in ran} == {"replicate", "figures", "report"}
    found = json.loads((finished / "results/replications/second.json").read_text())
    assert found["verdict"] == "agrees"
    third = made_up(200, seed=2).set_axis([f"n{i}" for i in range(200)])
    third.drop(columns="outcome").T.to_csv(finished / "third.csv")
    third[["outcome"]][::-1].to_csv(finished / "sheet.csv", index_label="name")
    assert "Paired" in finished.sh("heldout replicate third.csv --labels sheet.csv")
    found = json.loads((finished / "results/replications/third.json").read_text())
    assert found["verdict"] == "agrees"
    finished.sh("tail -n +2 second.csv >>data/patients.csv")
    assert "second.csv can no longer replicate" in finished.sh("heldout check", code=1)


@pytest.mark.slow
def test_simulate_opens_no_test_rows_and_joins_the_report_later(fresh):
    fresh.configure(simulation={"sizes": [60, 120], "replicates": 4})
    assert "evaluate" not in fresh.run("heldout simulate")
    assert not (fresh / "ledger").exists()
    power = (fresh / "results/tables/power.csv").read_bytes()
    assert list(pd.read_csv(fresh / "results/tables/power.csv").n) == [60, 120]
    assert not [title for title in fresh.run() if "simulation" in title]
    assert (fresh / "results/tables/power.csv").read_bytes() == power


@pytest.mark.slow
def test_nested_studies_with_analyses_match_the_python_api(fresh):
    selection = {"method": "nested", "folds": 2, "repeats": 2}
    fresh.configure(selection=selection, analyses=["importance"])
    assert "none can be explored" in fresh.sh("heldout run --until select", code=1)
    fresh.sh("heldout run && heldout predict data/patients.csv --out out.csv")
    config = read_config(fresh / "config/config.yaml")
    result = heldout.compare(pd.read_csv(fresh / config["data"].pop("path")), config)
    assert result.summary == fresh.summary
    for name, rows in result.findings["importance"].tables.items():
        written = (
            pd.read_csv(fresh / f"results/tables/{name}.csv").select_dtypes("float").dropna(axis=1)
        )
        np.testing.assert_allclose(written, pd.DataFrame(rows)[written.columns])


def test_init_inside_a_repository_overwrites_and_commits_nothing(folder, made_up):
    made_up().to_csv(folder / "my data.csv", index=False)
    (folder / "study").mkdir()
    (folder / "study/.gitignore").write_text("*.bak")
    folder.sh("git init -q && git add study && git commit -q -m first")
    init = "heldout init study --data 'my data.csv' --target outcome"
    folder.sh(init)
    assert (folder / "study/.gitignore").read_text().startswith("*.bak\n")
    assert not (folder / "study/.git").exists()
    assert folder.sh("git rev-list --count HEAD").strip() == "1"
    config = (folder / "study/config/config.yaml").read_text()
    assert "never overwrites" in folder.sh(init, code=1)
    assert (folder / "study/config/config.yaml").read_text() == config


@pytest.mark.slow
def test_init_may_be_called_again_after_a_mistake(folder, made_up):
    made_up().to_csv(folder / "t.csv", index=False)
    assert "'outcome'" in folder.sh("heldout init s --data t.csv --target outcom", code=1)
    assert "relapse" in folder.sh("heldout init s --data t.csv --target outcome")


@pytest.mark.slow
def test_verify_passes_whatever_the_cores_and_hash_seed_and_names_what_differs(finished):
    output = finished.sh("heldout verify -- --cores 1 --quiet all", env={"PYTHONHASHSEED": "7"})
    assert "rounding" not in output
    assert re.search(r"bootstrap +identical", output)
    assert len(list((finished / "ledger").iterdir())) == 1
    predictions = finished / "results/tables/predictions.csv"
    predictions.write_text(predictions.read_text().replace("relapse,none", "relapse,relapse"))
    assert "first stage that differs is evaluate" in finished.sh("heldout verify", code=1)


def test_snakemakes_own_report_holds_ours(finished):
    finished.sh("snakemake --report bundle.zip")
    with zipfile.ZipFile(finished / "bundle.zip") as bundle:
        contents = [bundle.read(name) for name in bundle.namelist()]
    assert (finished / "results/report.html").read_bytes() in contents


@pytest.mark.slow
def test_each_example_study_runs(fresh, request):
    examples = sorted((request.config.rootpath / "examples").glob("*.yaml"))
    assert len(examples) >= 4
    for example in examples:
        (fresh / "config/config.yaml").write_bytes(example.read_bytes())
        planning = "simulation" in read_config(example)
        if planning:
            fresh.configure(simulation=read_config(example)["simulation"] | {"replicates": 4})
        assert "Report:" in fresh.sh("heldout simulate" if planning else "heldout run")
