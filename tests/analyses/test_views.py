from fnmatch import fnmatch
from pathlib import Path

import pytest
from markupsafe import escape

import heldout
from heldout.analyses import Findings
from heldout.analyses.replication import replicate
from heldout.config.analyses import ANALYSES
from heldout.data.collect import conform
from heldout.report.data import ReportData
from heldout.report.figures import draw
from heldout.report.page import render
from heldout.study.codec import load

NEVER_RUNS = {"sizes": [5], "replicates": 2}
FORMAT_1 = [path.stem for path in sorted(Path(__file__).with_name("format-1").glob("*.npz"))]


def page_of(findings=(), replications=()):
    data = ReportData(None, tuple(findings), tuple(replications), (), {}, ())
    figures = draw(data)
    return render(data, figures)["report.html"].decode(), figures


def test_a_simulation_in_which_nothing_ran_says_so(analyse):
    page, figures = page_of(
        [analyse("simulation", data={"generator": "gaussian"}, simulation=NEVER_RUNS)]
    )
    assert "4 of 4 simulated studies could not run" in page
    assert "figures/simulation-true-score.svg" not in figures


@pytest.mark.parametrize(("effect", "pixels"), [(0, 0), (4, 1)])
def test_images_are_screened_as_images(analyse, effect, pixels):
    data = {"generator": "images", "params": {"side": 3, "patch": 1, "effect": effect}}
    _, figures = page_of([analyse("screen", data=data)])
    assert figures["figures/screen-image.csv"].count(b"2,2,True") == pixels


def test_a_replication_shows_its_verdict_and_keeps_names_as_text(make_frame):
    old, new = (make_frame(seed=seed).rename(columns={"noise": "<b>$x"}) for seed in (0, 1))
    result = heldout.compare(old, {"data": {"target": "y"}, "algorithms": {"linear": {}}})
    outcome = result.outcome
    table = conform(new, outcome.development.table.schema, outcome.config, labelled=True)
    study = outcome.config, outcome.development, outcome.assignment, result.models
    findings = replicate("<b>site 2", table, *study, "linear", outcome.estimates)
    page, _ = page_of(replications=[findings])
    assert findings.facts["reason"] in page
    assert "<b>site" not in page
    assert "<b>$x" not in page


def test_findings_stored_in_format_1_open_and_show():
    """The first release wrote these files. Never remake them."""
    stored = [load(Path(__file__).with_name("format-1") / f"{n}.npz", Findings) for n in FORMAT_1]
    page, figures = page_of(stored)
    for findings in stored:
        assert all(str(escape(sentence)) in page for sentence in findings.sentences)
    declared = [f"figures/{name}.svg" for n in FORMAT_1 for name in ANALYSES[n].figures]
    drawn = [name for name in figures if name.endswith(".svg")]
    assert len(drawn) == 12 and all(any(fnmatch(n, p) for p in declared) for n in drawn)
    assert all(set(each.tables) <= set(ANALYSES[each.name].tables) for each in stored)
