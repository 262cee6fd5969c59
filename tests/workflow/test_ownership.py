"""heldout deletes or overwrites only what it has a record of writing."""

import json
import os
import shutil
import sys
import tarfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import pytest

from heldout.config import parse_config
from heldout.config.registries import TASKS
from heldout.errors import HeldoutError
from heldout.study.index import published, stored
from heldout.study.layout import StudyPaths
from heldout.study.ownership import check_results, protect_results
from heldout.study.publish import is_current, publish
from heldout.study.result_names import result_names
from heldout.study.store import producing, recover

PATHS = StudyPaths()
NAMES = ("summary.json", "metrics.json", "report.html", "provenance.json", "tables/sweep.csv")


@dataclass
class Finished:
    name: str
    stage: str = "report"
    label: str = ""


def finish(number, names=NAMES, paths=PATHS):
    """A job whose every public file names its run."""
    job = Finished(f"report/{number:016x}")
    with producing(paths.work / job.name, paths) as out:
        for name in names:
            (out / "public" / name).parent.mkdir(parents=True, exist_ok=True)
            (out / "public" / name).write_text(json.dumps({"versions": {"heldout": number}}))
    return [job]


def runs_in(folder, names=NAMES):
    files = {name: folder / name for name in names if (folder / name).exists()}
    return {
        name: json.loads(file.read_text())["versions"]["heldout"] for name, file in files.items()
    }


def fill(top):
    """Put a file, an empty folder and two links in every folder. Gives how to find them again."""
    made = []
    for folder, _, _ in list(os.walk(top)):
        if not {".git", ".dvc", ".snakemake", "__pycache__"} & {*Path(folder).parts}:
            mine = Path(folder)
            for name in ("mine.json", "mine.csv"):
                (mine / name).write_text(f"mine in {mine.name}")
            (mine / "empty").mkdir()
            (mine / "link").symlink_to("mine.csv")
            (mine / "dangling").symlink_to("nowhere")
            made += [mine / n for n in ("mine.json", "mine.csv", "empty", "link", "dangling")]
    return {path: state(path) for path in made}


def state(path):
    found = path.lstat()
    return found.st_ino, found.st_mode, path.is_file() and path.read_bytes()


def assert_untouched(states):
    assert {path: os.path.lexists(path) and state(path) for path in states} == states


@pytest.fixture
def here(folder, monkeypatch):
    monkeypatch.chdir(folder.path)
    return folder


@pytest.mark.slow
def test_every_command_leaves_every_file_of_the_users(folder, made_up):
    for name in ("results/figures", "results/tables", "results/store", "results/plots"):
        (folder / name).mkdir(parents=True)
    for name in ("work/specs", "work/logs", "work/unfinished", "work/refit-mine", "ledger"):
        (folder / name).mkdir(parents=True)
    made_up().to_csv(folder / "t.csv", index=False)
    made_up(seed=1).to_csv(folder / "second.csv", index=False)
    mine = fill(folder.path)
    for name in ("work/lock", "work/logs/plan.log", "results/tables/importance.csv"):
        (folder / name).write_text("mine")
        mine[folder / name] = state(folder / name)
    folder.sh("heldout init . --data t.csv --target outcome && git init -q results/paper")
    mine[folder / "results/paper/.git/HEAD"] = state(folder / "results/paper/.git/HEAD")
    simulation = {"sizes": [60], "replicates": 2}
    folder.configure(algorithms={"tree": {"grid": {"max_depth": [2]}}}, simulation=simulation)

    (folder / "results/report.html").write_text("mine")
    assert "results/report.html" in folder.sh("heldout run", code=1)
    (folder / "results/report.html").rename(folder / "results/figures/roc.pdf")
    assert "results/figures/roc.pdf" in folder.sh("heldout run", code=1)
    assert (folder / "results/figures/roc.pdf").read_text() == "mine"
    assert not list(folder.path.glob("work/evaluate*/**/manifest.json"))
    (folder / "results/figures/roc.pdf").unlink()
    folder.sh("heldout run")
    assert folder.summary["looks"] == 1

    for top in ("work", "results/store"):
        for job in {path.parent for path in (folder / top).rglob("manifest.json")}:
            mine |= fill(job)
    (folder / "results/summary.json").write_text("edited")
    folder.configure(seed=2)
    folder.sh("heldout check && heldout simulate && snakemake && heldout clean && heldout history")
    folder.sh("heldout replicate second.csv && heldout predict t.csv --out p.csv && heldout verify")
    folder.configure(analyses=["importance"])
    assert "tables/importance.csv" in folder.sh("heldout run", code=1)
    assert_untouched(mine)
    assert [path.read_text() for path in folder.path.glob("results/summary.ed*")] == ["edited"]


def test_the_names_that_are_checked_early_cover_what_a_run_writes(original):
    made = json.loads((original / "results/provenance.json").read_text())
    names = result_names(parse_config(made["config"]), TASKS["binary"].figures, [])
    written = json.loads((original / "results/.heldout.json").read_text())
    assert len(written) > 20
    assert [file for file in written if not any(fnmatch(file, name) for name in names)] == []


@pytest.mark.parametrize("lost", [[], ["results/store"], ["results/store", "work"]])
def test_old_results_are_replaced_and_the_users_stay(here, lost):
    publish(finish(1, [*NAMES, "tables/old.csv"]), PATHS)
    for name in lost:
        shutil.rmtree(name)
    mine = fill(here.path)
    publish(jobs := finish(2), PATHS)
    assert_untouched(mine)
    assert is_current(jobs, PATHS)
    assert not (here / "results/tables/old.csv").exists()
    assert not list(here.path.rglob("*edited*"))


@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_something_in_the_way_stops_publishing_before_any_change(here, make):
    publish(finish(1), PATHS)
    make(path := here / "results/tables/new.csv")
    mine = {path: state(path)}
    with pytest.raises(HeldoutError, match=r"tables/new\.csv"):
        publish(finish(2, [*NAMES, "tables/new.csv"]), PATHS)
    assert_untouched(mine)
    assert runs_in(PATHS.results) == dict.fromkeys(NAMES, 1)


def test_a_file_where_a_folder_goes_and_a_match_of_a_pattern_are_in_the_way(here):
    (here / "results/figures").mkdir(parents=True)
    for name in ("tables", "figures/sweep-knn.svg", "figures/other.svg"):
        (here / "results" / name).touch()
    with pytest.raises(
        HeldoutError, match=r"overwrite results/figures/sweep-knn.svg, results/tables,"
    ):
        check_results(["tables/main.csv", "figures/sweep-*.svg"], PATHS)


def test_a_name_that_heldout_has_given_up_is_the_users_again(here):
    publish(finish(1, [*NAMES, "tables/old.csv", "tables/edited.csv"]), PATHS)
    (here / "results/tables/edited.csv").write_text("edited")
    publish(finish(2), PATHS)
    assert (here / "results/tables/edited.csv").read_text() == "edited"
    (here / "results/tables/old.csv").write_text("mine")
    with pytest.raises(HeldoutError, match=r"old\.csv"):
        check_results(["tables/old.csv"], PATHS)


def test_an_edit_that_was_kept_is_not_left_in_the_way_too(here):
    publish(finish(1), PATHS)
    (PATHS.results / "summary.json").write_text("edited")
    protect_results(NAMES, PATHS)
    publish(finish(2, ["report.html"]), PATHS)
    check_results(NAMES, PATHS)
    assert [path.read_text() for path in PATHS.results.glob("summary*")] == ["edited"]


def test_edits_are_kept_wherever_the_result_lies(here):
    publish(jobs := finish(1), PATHS)
    (PATHS.results / "tables/sweep.csv").write_text("in results")
    (PATHS.work / jobs[0].name / "public/tables/sweep.csv").write_text("in work")
    assert recover(jobs[0].name, PATHS)
    publish(jobs, PATHS)
    assert runs_in(PATHS.results) == dict.fromkeys(NAMES, 1)
    kept = {path.read_text() for path in here.path.rglob("sweep.edited-*.csv")}
    assert kept == {"in results", "in work"}


def test_folders_that_are_links_stay_links(here):
    here.sh("mkdir disk paper && ln -s disk results && ln -s ../paper disk/tables")
    publish(finish(1), PATHS)
    publish(finish(2), PATHS)
    assert PATHS.results.is_symlink() and (PATHS.results / "tables").is_symlink()
    assert runs_in(here / "paper", ["sweep.csv"]) == {"sweep.csv": 2}


def test_results_that_git_brings_without_their_store_are_recognised(here):
    here.sh("git init -q && printf 'work\\nstore\\ntables\\n*.html\\n.heldout.json' >.gitignore")
    for number in (1, 2):
        publish(finish(number), PATHS)
        here.commit(str(number))
    here.sh("git clone -q . work/clone && git checkout -q HEAD~")
    publish(finish(3), PATHS)
    assert not list(here.path.rglob("*edited*"))
    os.chdir("work/clone")
    (PATHS.results / "metrics.json").write_text("edited")
    publish(finish(4), PATHS)
    assert runs_in(PATHS.results) == dict.fromkeys(NAMES, 4)
    assert [path.read_text() for path in PATHS.results.rglob("*edited*")] == ["edited"]


def test_results_of_format_1_are_recognised_without_their_store(here):
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(here.path, filter="data")
    PATHS.store.rename(PATHS.work)
    (PATHS.results / "figures/mine.svg").touch()
    publish(finish(1), PATHS)
    assert os.listdir(PATHS.results / "figures") == ["mine.svg"]  # noqa: PTH208
    assert not list(here.path.rglob("*edited*"))


def test_named_studies_share_a_folder_and_keep_their_rows_out_of_git(here):
    here.sh("git init -q")
    studies = [StudyPaths("death"), PATHS, StudyPaths("relapse")]
    for number, paths in enumerate(studies * 2):
        publish(finish(number, paths=paths), paths)
    assert [runs_in(paths.results)["summary.json"] for paths in studies] == [3, 4, 5]
    seen = here.sh("git ls-files --others --exclude-standard results/death").split()
    small = (".gitignore", "metrics.json", "provenance.json", "summary.json")
    assert seen == [f"results/death/{name}" for name in small]


def test_publishing_killed_at_each_step_never_mixes_two_runs(here):
    for step in range(1, 200):
        (here / str(step)).mkdir()
        os.chdir(here / str(step))
        publish(finish(1, [*NAMES, "tables/old.csv"]), PATHS)
        jobs = finish(2)
        if (child := os.fork()) == 0:
            die_at_change(step)
            try:
                publish(jobs, PATHS)
                os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        found = runs_in(PATHS.results, [*NAMES, "tables/old.csv"])
        assert len({*found.values()}) <= 1
        assert "summary.json" not in found or {*NAMES} <= {*found}
        assert stored("report", "", PATHS).is_dir()
        publish(jobs, PATHS)
        assert runs_in(PATHS.results, [*NAMES, "tables/old.csv"]) == dict.fromkeys(NAMES, 2)
        assert [entry.name for entry in published(PATHS)] == [jobs[0].name]
        assert not [*PATHS.results.rglob("*draft*"), *Path().rglob("*edited*")]
        if status == 0:
            break
    assert 20 < step < 199


def die_at_change(step):
    changes = iter(range(1, step))

    def hook(event, _):
        if event in ("os.rename", "os.remove") and next(changes, None) is None:
            os._exit(9)

    sys.addaudithook(hook)
