import json
import os
import shutil
import signal
import sys
import time

import pandas as pd
import psutil
import pytest

DIES_ONCE = """\
import os, pathlib, signal
from sklearn.linear_model import LogisticRegression
class Greedy(LogisticRegression):
    def fit(self, X, y):
        if pathlib.Path("short-of-memory").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(X, y)
"""
FAULTY = """\
import ctypes, os, pathlib, sys, threading, time, traceback
from sklearn.linear_model import LogisticRegression
def during(stage):
    return any(f"stages/{stage}" in f.f_code.co_filename for f, _ in traceback.walk_stack(None))
class Segfaults(LogisticRegression):
    def fit(self, X, y):
        ctypes.string_at(0)
class Exits(LogisticRegression):
    def fit(self, X, y):
        sys.exit(3)
class Vanishes(LogisticRegression):
    def fit(self, X, y):
        if during("refit"):
            os._exit(4)
        return super().fit(X, y)
class Unpicklable(LogisticRegression):
    def fit(self, X, y):
        self.lock_ = threading.Lock()
        return super().fit(X, y)
class RaisesLate(LogisticRegression):
    def predict_proba(self, X):
        if during("evaluate"):
            self.fail()
        return super().predict_proba(X)
    def fail(self):
        raise KeyError("unseen")
class SegfaultsLate(RaisesLate):
    def fail(self):
        ctypes.string_at(0)
class Sleeps(LogisticRegression):
    def fit(self, X, y):
        if during("refit"):
            pathlib.Path("asleep").write_text(str(os.getpid()))
            time.sleep(3000)
        return super().fit(X, y)
"""
CAUSES = {
    "Segfaults": "SIGSEGV",
    "Exits": "sys.exit(3)",
    "Vanishes": "code 4",
    "Unpicklable": "cannot be pickled",
    "RaisesLate": "unseen",
    "SegfaultsLate": "on the test rows: it crashed with SIGSEGV",
}


@pytest.mark.slow
def test_faulty_estimators_fail_alone_and_the_next_best_is_chosen(fresh):
    (fresh / "faulty.py").write_text(FAULTY)
    faulty = {name: {"estimator": f"faulty.{name}"} for name in CAUSES}
    weak = {"tree": {"grid": {"max_depth": [1]}}}
    fresh.configure(algorithms=faulty | weak, analyses={"permutation": {"repeats": 19}})
    fresh.sh("heldout run && heldout predict data/patients.csv --out out.csv")
    [look] = (json.loads(path.read_text()) for path in (fresh / "ledger").glob("*.json"))
    assert look["chosen"] == "RaisesLate"
    assert (fresh.summary["chosen"], {*fresh.summary["algorithms"]}) == (
        "tree",
        {*weak, "baseline"},
    )
    assert pd.read_csv(fresh / "out.csv").probability_relapse.nunique() == 2
    [check] = (check for check in fresh.summary["checks"] if check["code"] == "failed_fits")
    for name, cause in CAUSES.items():
        assert cause in check["message"].partition(f"{name},")[2].partition(" fit: ")[2][:120]


@pytest.mark.parametrize(
    "command", ["heldout run", pytest.param("snakemake", marks=pytest.mark.slow)]
)
def test_sigterm_stops_a_run_and_its_jobs(fresh, command):
    (fresh / "faulty.py").write_text(FAULTY)
    fresh.configure(algorithms={"mine": {"estimator": "faulty.Sleeps"}})
    running = fresh.start(f"exec {command}")
    while not ((fresh / "asleep").exists() and (job := (fresh / "asleep").read_text())):
        assert running.poll() is None
        time.sleep(0.05)
    running.send_signal(signal.SIGTERM)
    output, _ = running.communicate(timeout=300)
    assert running.returncode != 0
    assert "Traceback" not in output
    assert not psutil.pid_exists(int(job))
    assert not list(fresh.path.glob("work/refit/mine/*/manifest.json"))


def test_an_absurd_number_of_jobs_is_refused(fresh):
    fresh.configure(selection={"method": "nested", "folds": 100, "repeats": 100})
    assert "the limit is 25,000" in fresh.sh("heldout run", code=1)


@pytest.mark.slow
def test_a_job_killed_for_memory_is_explained_and_made_up(fresh):
    (fresh / "greedy.py").write_text(DIES_ONCE)
    (fresh / "short-of-memory").touch()
    fresh.configure(algorithms={"mine": {"estimator": "greedy.Greedy"}})
    assert "lack of memory" in fresh.sh("heldout run", code=1)
    (fresh / "short-of-memory").unlink()
    assert "collect" not in fresh.run()
    assert fresh.summary["chosen"] == "mine"


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_a_full_disk_is_explained_and_survived(fresh, original, tmp_path, share):
    written = [p for name in ("work", "results") for p in (original / name).rglob("*")]
    needed = sum({p.stat().st_ino: p.stat().st_size for p in written if p.is_file()}.values())
    kilobytes = int(share * needed / 1024)
    (tmp_path / "disk").mkdir()
    (tmp_path / "steps.sh").write_text(f"""
        set -e
        mount -t tmpfs -o size=50m none ../disk && cp -r . ../disk && cd ../disk
        used=$(df --output=used . | tail -1)
        mount -o remount,size=$((used + {kilobytes}))k .
        if heldout run; then exit 9; fi
        mount -o remount,size=50m .
        heldout run && cp -r results ../study/
    """)
    assert "No space left" in fresh.sh("unshare --mount sh ../steps.sh")
    assert fresh.numbers == original.numbers


@pytest.mark.slow
def test_runs_killed_at_random_moments_end_alike(folder, request):
    output = folder.sh(f"{sys.executable} {request.config.rootpath}/scripts/kills.py 4")
    assert "4 of 4 kills" in output


@pytest.mark.slow
@pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs SLURM's daemons and root"
)
def test_slurm_gives_the_local_runs_bytes(fresh, original, request):
    quick = "--slurm-init-seconds-before-status-checks 7 --seconds-between-status-checks 7"
    # The config is spoilt once jobs are queued: they must not read it.
    (fresh / "steps.sh").write_text(f"""
        (until squeue --noheader | grep -q .; do sleep 0.1; done; echo junk >config/config.yaml) &
        snakemake --profile profiles/slurm --slurm-status-command squeue {quick}
    """)
    output = fresh.sh(f"{request.config.rootpath}/scripts/one-node-slurm.sh sh steps.sh")
    assert output.count("has been submitted with SLURM jobid") >= 10
    assert (fresh / "config/config.yaml").read_text() == "junk\n"
    assert fresh.numbers == original.numbers
