"""An ensemble as jobs, and the final model that it leaves."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

import heldout

WITHOUT_HELDOUT = """
import sys, joblib, pandas
sys.modules["heldout"] = None
model = joblib.load("results/model.joblib")
print(*model.predict_proba(pandas.read_csv("data/patients.csv"))[:, 1])
"""


@pytest.mark.slow
def test_an_ensemble_runs_as_in_memory_and_its_final_model_needs_no_heldout(fresh, made_up):
    table = made_up(300)
    # An interaction, so that no one member has it all.
    table.loc[table.site == "north", "marker"] *= -0.5
    table.to_csv(fresh / "data/patients.csv", index=False)
    algorithms = ["spline", "kernel", "lightgbm", "ensemble"]
    fresh.configure(algorithms=algorithms, selection={"folds": 3}, effort="quick")
    fresh.run()
    config, frame = YAML(typ="safe").load(fresh / "config/config.yaml"), fresh / "data/patients.csv"
    del config["data"]["path"]
    result, summary = heldout.compare(pd.read_csv(frame), config), fresh.summary
    assert (summary["method"], summary["chosen"]) == ("cv", "ensemble")
    assert summary["algorithms"] == result.summary["algorithms"]
    page = (fresh / "results/report.html").read_text()
    assert "a weighted average (" in page
    assert f"cannot be told from the best is {summary['simplest']}." in page

    said = fresh.sh(f"heldout predict {frame} --out final.csv --level 0.8")
    assert f"held the truth for {result.coverage(0.8)['coverage']:.1%}" in said
    final, expected = pd.read_csv(fresh / "final.csv"), result.predict(pd.read_csv(frame), 0.8)
    np.testing.assert_allclose(final.probability_relapse, expected.probability_relapse, 1e-5)
    assert final["set"].fillna("").tolist() == expected["set"].tolist()
    loaded = subprocess.check_output([sys.executable, "-c", WITHOUT_HELDOUT], cwd=fresh.path)
    np.testing.assert_allclose(np.array(loaded.split(), float), final.probability_relapse, 1e-5)

    fresh.sh(f"heldout predict {frame} --out evaluated.csv --evaluated")
    evaluated = pd.read_csv(fresh / "evaluated.csv", index_col="row").probability_relapse
    tested = result.predictions.query("algorithm == 'ensemble'")
    np.testing.assert_allclose(evaluated[tested.row], tested.score_relapse, 1e-5)
    assert not np.allclose(evaluated, final.probability_relapse, 1e-3)
