"""A study made by the first release, which every later one must open. Never remake the archive."""

import re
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
    assert "ignore-incomplete" not in (old / "profiles/default/config.yaml").read_text()
    assert old.summary["headline"]["value"] == pytest.approx(before["headline"]["value"])


@pytest.mark.slow
def test_it_can_be_verified_cleaned_and_replicated(old, made_up):
    # The archive's intervals are older than the release's, which differs from them too.
    verified = old.sh("heldout verify", code=1)
    assert re.search(r"evaluate +(identical|equal)", verified)
    assert "first stage that differs is bootstrap" in verified
    made_up(seed=1).to_csv(old / "second.csv", index=False)
    old.sh("heldout clean && heldout replicate second.csv")
    assert (old / "results/replications/second.json").exists()
    assert not [*old.path.glob("results/store/*-*"), *old.path.rglob("*.edited-*")]


def test_its_test_rows_and_its_look_outlast_an_edit_made_with_the_upgrade(old):
    before, table = old.numbers["partition.csv"], pd.read_csv(old / "data/patients.csv")
    table = table.assign(age=np.log(table.age), marker=table.marker.round(2))
    table.to_csv(old / "data/patients.csv", index=False)
    old.run()
    assert old.numbers["partition.csv"] == before
    assert (old.summary["looks"], old.summary["rows"]["test_explored"]) == (2, 0)
