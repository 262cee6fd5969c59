"""The study among a user's own Snakemake rules."""

import json
import re
import shutil
from threading import Thread

import pytest

from heldout.engine.capacity import Capacity, machine_capacity
from heldout.study.layout import SKELETON

ONE = {"logistic": {"grid": {"C": [1]}}}
AROUND = """\
import heldout

include: heldout.SNAKEFILE

rule all:
    input: "after.json", "results/figures/mine-1.csv"

rule prepare:
    input: "raw.csv"
    output: "data/table.csv"
    params: rows=config["cohort"]["rows"]
    shell: "head -n {params.rows} {input} >{output}; if rm cut 2>/dev/null; then kill -9 0; fi"

rule after:
    input: rules.publish.output.metrics
    output: "after.json"
    shell: "cp {input} {output}"

rule among_our_figures:
    input: "results/tables/predictions.csv"
    output: "results/figures/mine-{number}.csv"
    shell: "cp {input} {output}"
"""
MODULES = """\
import heldout

rule all:
    input: "both.txt"

rule prepare:
    input: "raw.csv"
    output: "table.csv"
    shell: "cp {input} {output}"

def study(target, algorithms):
    return dict(name=target, data=dict(path="table.csv", target=target), algorithms=algorithms)

module relapse:
    snakefile: heldout.SNAKEFILE
    config: study("outcome", {"logistic": {"grid": {"C": ["1e-2"]}}})

use rule * from relapse as relapse_*

module age:
    snakefile: heldout.SNAKEFILE
    config: study("age", {"ridge": {"grid": {"alpha": [1]}}})

use rule * from age as age_*

rule both:
    input: rules.relapse_publish.output.metrics, "results/age/tables/predictions.csv"
    output: "both.txt"
    shell: "cat {input} >{output}"
"""


@pytest.fixture
def surrounded(fresh, made_up):
    made_up().to_csv(fresh / "raw.csv", index=False)
    (fresh / "Snakefile").write_text(AROUND)
    data = {"path": "data/table.csv", "target": "outcome"}
    fresh.configure(data=data, algorithms=ONE, cohort={"rows": 151})
    return fresh


def followed(study):
    """The metrics, having checked that the rules after the study have the present results."""
    assert (study / "after.json").read_bytes() == study.numbers["metrics.json"]
    assert (study / "results/figures/mine-1.csv").read_bytes() == study.numbers["predictions.csv"]
    return study.numbers["metrics.json"]


@pytest.mark.slow
def test_rules_before_and_after_follow_their_inputs_and_params(surrounded, made_up):
    study = surrounded
    assert "rule prepare" in study.sh("snakemake --dry-run")
    assert "Report: " in study.sh("heldout run")
    first = followed(study)
    assert "Nothing to be done" in study.sh("snakemake")
    made_up().assign(marker=made_up().marker.round()).to_csv(study / "raw.csv", index=False)
    study.sh("snakemake")
    assert (second := followed(study)) != first
    study.configure(cohort={"rows": 120})
    study.sh("dvc repro")
    assert followed(study) != second
    assert len((study / "results/tables/partition.csv").read_text().splitlines()) == 120


@pytest.mark.slow
def test_a_table_that_is_incomplete_or_deleted_is_made_again(surrounded):
    study = surrounded
    (study / "cut").touch()
    study.start("snakemake", start_new_session=True).communicate()
    (study / "data/table.csv").write_text("age,outcome\n")
    study.sh("heldout run")
    first = followed(study)
    (study / "data/table.csv").unlink()
    study.configure(inference={"level": 0.8})
    study.sh("snakemake after.json results/figures/mine-1.csv")
    assert followed(study) != first
    study.sh("rm data/table.csv && heldout check --json 2>/dev/null >found.json && heldout verify")
    assert json.loads((study / "found.json").read_text())["ok"]
    (study / "raw.csv").write_text("age,other\n1,2\n")
    for command in ("snakemake", "heldout run"):
        assert study.sh(command, code=1).count("'outcome'") == 1
    followed(study)


@pytest.mark.parametrize(
    "flags", ["--force-use-threads", pytest.param("", marks=pytest.mark.slow)], ids=["fast", "bare"]
)
def test_two_modules_side_by_side_need_no_profile(folder, made_up, flags):
    made_up().to_csv(folder / "raw.csv", index=False)
    (folder / "Snakefile").write_text(MODULES)
    folder.sh(f"snakemake --cores 2 {flags}")
    found = {
        name: json.loads((folder / f"results/{name}/summary.json").read_text())
        for name in ("outcome", "age")
    }
    assert (found["outcome"]["metric"], found["age"]["metric"]) == ("auroc", "rmse")
    assert found["outcome"]["algorithms"]["logistic"]["params"]["C"] == 0.01
    assert re.search("auroc.*ridge", (folder / "both.txt").read_text(), re.DOTALL)
    assert "Nothing to be done" in folder.sh("snakemake --cores 2")


def test_the_rules_name_every_input_of_their_jobs(fresh, made_up):
    (fresh / "data/replications").mkdir()
    made_up(seed=1).to_csv(fresh / "data/replications/second.csv", index=False)
    fresh.configure(analyses=["sensitivity"])
    listing = fresh.sh("snakemake --dry-run --config 'algorithms={knn: {grid: {p: [1, 2e0]}}}'")
    listed = re.findall(r"input: (.*)\n.*output: work/\S+/(\w{16})/manifest", listing)
    specs = {
        path.stem: json.loads(path.read_text()) for path in fresh.path.glob("work/specs/*.json")
    }
    jobs = {key: spec for key, spec in specs.items() if "stage" in spec}
    assert {key for _, key in listed} == jobs.keys()
    for files, key in listed:
        planned = {path for paths in jobs[key]["inputs"].values() for path in paths}
        assert {file for file in files.split(", ") if file.startswith("work/")} == planned
    assert re.search(r"wildcards: algorithm=knn, key=", listing)
    [knn] = (spec for spec in specs.values() if "name" in spec and spec["name"] == "knn")
    assert {setting["p"] for setting in knn["settings"]} == {1, 2.0}


def test_the_workflow_is_lint_free_and_a_sites_profile_wins(finished):
    assert "good condition" in finished.sh("snakemake --lint")
    (finished / "site").mkdir()
    (finished / "site/config.yaml").write_text("cores: 37")
    (finished / "results/metrics.json").unlink()
    assert "Provided cores: 37" in finished.sh("snakemake --profile site")


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000", "memory.max": "104857600"},
        {
            "cpu/cpu.cfs_quota_us": "100000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "104857600",
        },
    ],
)
def test_a_containers_limits_are_read(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    capacity = machine_capacity(tmp_path)
    assert (capacity.cores, capacity.megabytes) == (1, 100)


def test_jobs_wait_for_memory_but_one_always_runs():
    capacity, order = Capacity(cores=4, megabytes=100), []

    def small():
        with capacity.reserve(10):
            order.append("small")

    with capacity.reserve(500):
        (waiting := Thread(target=small)).start()
        waiting.join(0.1)
        order.append("large")
    waiting.join()
    assert order == ["large", "small"]


@pytest.mark.slow
def test_the_example_with_its_own_rules(folder):
    shutil.copytree(SKELETON / "examples/own_rules", folder.path, dirs_exist_ok=True)
    folder.sh("heldout run")
    assert folder.summary["beats_baseline"]
    assert (folder / "results/risk.png").read_bytes().startswith(b"\x89PNG")
