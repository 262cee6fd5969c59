"""Real studies, run by the real programs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
    "DVC_TEST": "1",  # also turns off the check for updates
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.org",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.org",
}
ALGORITHMS = {"logistic": {"grid": {"C": [0.1, 1]}}, "knn": {"grid": {"n_neighbors": [3, 9]}}}


def patients(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    return pd.DataFrame(
        {
            "age": (60 + 10 * rng.normal(size=rows) + 8 * ill).round(1),
            "marker": (rng.normal(size=rows) + 1.5 * ill).round(3),
            "site": rng.choice(["north", "south"], rows),
            "outcome": np.where(ill, "relapse", "none"),
        }
    )


class Study:
    def __init__(self, path):
        self.path = path

    def __truediv__(self, name):
        return self.path / name

    def start(self, command, **options):
        environment = os.environ | ENVIRONMENT | options.pop("env", {})
        return subprocess.Popen(
            command, shell=True, cwd=self.path, env=environment, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options,
        )  # fmt: skip

    def sh(self, command, code=0, **options):
        process = self.start(command, **options)
        output, _ = process.communicate(timeout=900)
        assert process.returncode == code, output
        assert "Traceback" not in output, output
        return output

    def run(self, command="heldout run", **options):
        """The titles of the jobs that really ran."""
        shutil.rmtree(self / "work/logs", ignore_errors=True)
        self.output = self.sh(command, **options)
        logs = (self / "work/logs").glob("*-*.log")
        return sorted(log.read_text().splitlines()[0] for log in logs)

    def configure(self, **sections):
        yaml, path = YAML(), self / "config/config.yaml"
        yaml.dump({**yaml.load(path), **sections}, path)

    def commit(self, message):
        self.sh(f"git add -A && git commit -q -m {message}")

    def copy(self, path):
        return Study(Path(shutil.copytree(self.path, path, symlinks=True)))

    @property
    def summary(self):
        return json.loads((self / "results/summary.json").read_text())

    @property
    def numbers(self):
        """What must be the same bytes wherever and however the study is run."""
        files = [self / "results/metrics.json", *(self / "results/tables").glob("*.csv")]
        return {file.name: file.read_bytes() for file in files if file.name != "main.csv"}


@pytest.fixture(scope="session")
def made_up():
    return patients


@pytest.fixture
def folder(tmp_path):
    return Study(tmp_path)


@pytest.fixture(scope="session")
def _unrun(tmp_path_factory):
    top = Study(tmp_path_factory.mktemp("template"))
    patients().to_csv(top / "patients.csv", index=False)
    top.sh("heldout init study --data patients.csv --target outcome")
    study = Study(top / "study")
    study.configure(algorithms=ALGORITHMS, selection={"method": "holdout"})
    return study


@pytest.fixture(scope="session")
def original(_unrun, tmp_path_factory):
    """A finished and committed study, to read but not to change."""
    study = _unrun.copy(tmp_path_factory.mktemp("finished") / "study")
    study.sh("dvc repro")
    study.commit("A")
    return study


@pytest.fixture
def fresh(_unrun, tmp_path):
    return _unrun.copy(tmp_path / "study")


@pytest.fixture
def finished(original, tmp_path):
    return original.copy(tmp_path / "study")
