import json
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from heldout import analyses
from heldout.analyses.registry import ANALYSES, requested
from heldout.config import parse_config
from heldout.display.blocks import Chart
from heldout.errors import HeldoutError

SMALL = {
    "importance": {"repeats": 3},
    "learning_curve": {"repeats": 2, "shares": [0.3, 1]},
    "permutation": {"repeats": 3},
    "screen": {},
    "sensitivity": {"repeats": 2},
    "subgroups": {"by": "site"},
    "simulation": {},
}
SIMULATION = {"sizes": [120], "replicates": 2, "no_effect": False}


def config(**settings):
    return parse_config({"data": {"generator": "gaussian"}, **settings})


@pytest.mark.parametrize(
    "given",
    [
        ["screen", {"permutation": {"repeats": 9}}],
        {"screen": None, "permutation": {"repeats": 9}, "importance": False},
    ],
)
def test_analyses_are_names_or_names_with_options_and_survive_a_dump(given):
    parsed = config(analyses=given)
    assert requested(parsed) == ["permutation", "screen"]
    assert parsed.analyses["permutation"].repeats == 9
    for lean in (True, False):
        assert parse_config(parsed.model_dump(mode="json", exclude_defaults=lean)) == parsed


@pytest.mark.parametrize(
    ("given", "words"),
    [(["importnace"], "Did you mean 'importance'"), (["subgroups"], "subgroups.by"), ([3], "list")],
)
def test_mistakes_in_the_list_are_named(given, words):
    with pytest.raises(HeldoutError, match=words):
        config(analyses=given)


def test_batches_grow_with_the_work_up_to_a_limit():
    def batches(replicates, **settings):
        return ANALYSES["simulation"].batches(
            config(simulation={"replicates": replicates}, **settings)
        )

    assert batches(2, algorithms={"logistic": {}}) == 1
    assert batches(50, algorithms={"logistic": {}}) < batches(50, algorithms={"forest": {}})
    assert batches(100_000) == analyses.MOST_BATCHES


def test_every_analysis_serves_every_kind_of_study(any_study, context_of):
    frame, data = any_study
    context = context_of(frame, data=data, analyses=SMALL, simulation=SIMULATION)
    found = {name: analysis.complete(context) for name, analysis in ANALYSES.items()}
    text = json.dumps([vars(findings) for findings in found.values()], allow_nan=False)
    assert "P0" not in text
    assert found["screen"].tables["screen"][0]["feature"] == "signal"
    assert found["importance"].tables["importance"][0]["feature"] == "signal"
    assert found["permutation"].facts["lead"] > found["permutation"].facts["shuffled_lead"]
    assert found["sensitivity"].facts["sd"]["training"] is not None
    assert all(
        row["held_out"] is not None for row in found["learning_curve"].tables["learning_curve"]
    )
    assert sum(row["rows"] for row in found["subgroups"].tables["subgroups"]) == len(
        context.evaluations[0].row
    )
    assert found["simulation"].tables["power"][0]["failed"] == 0
    for name, findings in found.items():
        charts = [
            block for block in ANALYSES[name].blocks(findings, {}) if isinstance(block, Chart)
        ]
        assert charts
        assert all(len(pd.DataFrame(chart.draw(Figure().add_subplot()))) for chart in charts)


@pytest.mark.parametrize("method", ["holdout", "nested"])
def test_batching_changes_nothing_and_needs_are_honest(method, make_frame, context_of, monkeypatch):
    monkeypatch.setattr(analyses, "WORK_PER_BATCH", 1)
    selection = {"method": method, "folds": 2, "repeats": 1}
    full = context_of(
        make_frame(),
        data={"target": "y"},
        analyses=SMALL,
        simulation=SIMULATION,
        selection=selection,
    )
    unscored = replace(full, evaluations=(), estimates=None)
    given = {"evaluation": full, "selection": unscored, "rows": replace(unscored, selection=None)}
    for analysis in ANALYSES.values():
        context, batches = given[analysis.needs], range(analysis.batches(full.config))
        records = [record for batch in reversed(batches) for record in analysis.run(context, batch)]
        assert analysis.combine(context, json.loads(json.dumps(records))) == analysis.complete(full)


def test_spoiling_the_test_rows_changes_only_what_is_said_about_them(make_frame, context_of):
    frame = make_frame().assign(part=["train"] * 150 + ["test"] * 50)
    spoilt = frame.copy()
    spoilt.loc[150:, ["signal", "y"]] = make_frame(seed=9, effect=0).loc[150:, ["signal", "y"]]
    settings = {
        "data": {"target": "y", "split": "part"},
        "analyses": SMALL,
        "simulation": SIMULATION,
    }
    before, after = (context_of(f, **settings) for f in (frame, spoilt))
    for name, analysis in ANALYSES.items():
        a, b = analysis.complete(before).tables, analysis.complete(after).tables
        if name == "sensitivity":
            assert a["sensitivity"].pop() != b["sensitivity"].pop()
        assert (a == b) == (name != "subgroups")
