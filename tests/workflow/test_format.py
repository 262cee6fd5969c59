"""A study made by the first release, which every later one must open. Never remake the archive."""

import tarfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from heldout.cli.predict import chosen_model
from heldout.protocol.partition import Development
from heldout.study.codec import load
from heldout.study.index import provenance, stored
from heldout.study.layout import StudyPaths


@pytest.fixture
def old(folder):
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(folder.path, filter="data")
    return folder


def stored_scores(study):
    tested = pd.read_csv(study / "results/tables/predictions.csv", index_col="row")
    return tested[tested.algorithm == study.summary["chosen"]].score_relapse


def test_its_model_predicts_and_its_history_opens(old):
    assert "Looks at test rows: 1" in old.sh("heldout history")
    old.sh("heldout predict data/patients.csv --out out.csv")
    then, now = stored_scores(old), pd.read_csv(old / "out.csv", index_col="row")
    np.testing.assert_allclose(now.probability_relapse[then.index], then, atol=1e-3)


def test_its_model_can_be_rebuilt_for_another_scikit_learn(old):
    with chdir(old.path):
        development = load(stored("partition", "", StudyPaths()) / "development.npz", Development)
        saved = chosen_model(
            development, provenance(StudyPaths())["versions"]["scikit-learn"], StudyPaths()
        )
        rebuilt = chosen_model(development, "0.0", StudyPaths())
    scores = [model.predict(development.table).scores for model in (saved, rebuilt)]
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_running_it_again_tests_the_same_rows_and_is_no_new_look(old):
    before, parts = old.summary, old.numbers["partition.csv"]
    old.run()
    assert old.numbers["partition.csv"] == parts
    assert old.summary["looks"] == 1
    assert old.summary["headline"]["value"] == pytest.approx(before["headline"]["value"])
