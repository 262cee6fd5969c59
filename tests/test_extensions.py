"""A task, a learner, two column kinds and an analysis from outside the package, in one study.

The grade is fixed by a duration and by the G's in a sequence, so a model is nearly always right
only if the task's encoding and both kinds' readers and transformers are really used.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import heldout

OWN = Path(__file__).with_name("own_extensions.py")
DATA = {
    "target": "grade",
    "task": "own_extensions.GRADED",
    "types": {"wait": "own_extensions.DURATION", "dna": "own_extensions.BASES"},
}
ANALYSIS, LEARNER = "own_extensions.GRADE_COUNTS", "own_extensions.LEAST_SQUARES"
GRADES = np.array(["mild", "moderate", "severe"])


def samples(rows, seed):
    rng = np.random.default_rng(seed)
    grade, g = np.arange(rows) % 3, rng.integers(0, 8, rows)
    seconds = 60 * (10 + grade - g) + rng.integers(0, 10, rows)
    bases = (["G"] * n + list(rng.choice(list("ACT"), 12 - n)) for n in g)
    return pd.DataFrame(
        {
            "wait": [f"{s // 60}:{s % 60:02}" for s in seconds],
            "dna": ["".join(rng.permutation(sequence)) for sequence in bases],
            "noise": rng.normal(size=rows).round(3),
            "grade": GRADES[grade],
        }
    )


TABLE, NEW = samples(150, 0), samples(12, 1)


@pytest.fixture(scope="module")
def result():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(OWN.parent)
        yield heldout.compare(TABLE, {"data": DATA, "analyses": [ANALYSIS]})


def test_in_memory(result):
    summary, scores = result.summary, result.outcome.estimates.scores
    assert (summary["task"], summary["metric"]) == (DATA["task"], "right_grade")
    assert summary["chosen"] == LEARNER
    assert scores[LEARNER]["right_grade"].value == 1
    # The task's strata give each part equal shares, and its baseline names the middle grade.
    assert scores["baseline"]["right_grade"].value == pytest.approx(1 / 3)
    assert [row["rows"] for row in result.findings[ANALYSIS].tables["grades"]] == [40, 40, 40]
    predicted = result.predict(NEW)["prediction"].round().astype(int)
    assert list(GRADES[predicted]) == list(NEW["grade"])


@pytest.mark.slow
def test_on_disk(result, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "heldout.cli", *arguments]
        done = subprocess.run(command, cwd=study, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    TABLE.to_csv(tmp_path / "samples.csv", index=False)
    NEW.to_csv(tmp_path / "new.csv", index=False)
    (study := tmp_path / "study").mkdir()
    run("init", ".", "--data", "../samples.csv", "--target", "grade")
    shutil.copy(OWN, study)
    config = {"data": DATA | {"path": "data/samples.csv"}, "analyses": [ANALYSIS]}
    (study / "config/config.yaml").write_text(json.dumps(config))
    run("run")
    run("predict", "../new.csv", "--out", "../predicted.csv")

    summary = json.loads((study / "results/summary.json").read_text())
    assert (summary["chosen"], summary["task"]) == (LEARNER, DATA["task"])
    assert pd.read_csv(study / "results/tables/grades.csv")["rows"].tolist() == [40, 40, 40]
    page = (study / "results/report.html").read_text(encoding="utf-8")
    for words in ("ordered grades", "stratified by grade", "1 DNA", "40 rows are severe."):
        assert words in page
    predicted = pd.read_csv(tmp_path / "predicted.csv")["prediction"]
    np.testing.assert_allclose(predicted, result.predict(NEW)["prediction"], atol=1e-6)
    model = joblib.load(study / "results/model.joblib")
    np.testing.assert_allclose(model.predict(NEW), predicted, atol=1e-6)
