import numpy as np
import pytest

from heldout.analyses.sensitivity.compute import bootstrapped


def test_copies_of_a_unit_stay_whole_and_on_one_side(context_of):
    development = context_of(data={"generator": "subjects"}, selection={"method": "cv"}).development
    ids = development.table.units.ids
    for split in bootstrapped(development, np.random.default_rng(0)).splits:
        assert not set(ids[split.fit]) & set(ids[split.score])
        assert len(np.unique(split.fit)) < len(split.fit)
        copies = np.bincount(split.fit, minlength=len(ids))
        assert all(np.ptp(copies[ids == unit]) == 0 for unit in np.unique(ids))


def test_each_source_moves_only_what_depends_on_it(analyse):
    algorithms = {
        "linear": {},
        "tree": {"grid": {"max_depth": [2, 3]}, "params": {"max_features": 1}},
    }
    found = analyse(
        "sensitivity", None, {"repeats": 15}, data={"generator": "linear"}, algorithms=algorithms
    )
    rows = {(row["source"], row["algorithm"]): row for row in found.tables["sensitivity"]}
    assert rows["seed", "linear"]["sd"] == 0 < rows["seed", "tree"]["sd"]
    assert 0 < rows["training", "linear"]["sd"] < rows["split", "linear"]["sd"]
    assert rows["training", "linear"]["won"] == 1
    # An RMSE of 1 on 100 normal errors has a standard error of 1 / √200.
    assert rows["test", "linear"]["sd"] == pytest.approx(200**-0.5, rel=0.35)
