"""An analysis from outside the package."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import heldout
from heldout.config import Config, parse_config
from heldout.errors import HeldoutError
from heldout.report import figures, page
from heldout.report.data import ReportData

SOURCE = (Path(__file__).parents[2] / "docs" / "analyses.md").read_text(encoding="utf-8")
SOURCE = SOURCE.split("```python\n")[1].split("```")[0]


@pytest.fixture(autouse=True)
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_analyses.py").write_text(SOURCE, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_analyses", raising=False)


@pytest.mark.parametrize("name", ["my_analyses.SPREAD", "my_analyses:SPREAD"])
def test_the_example_in_the_docs_runs_and_shows_in_the_report(name, make_frame):
    frame = make_frame()
    config = {"data": {"target": "y"}, "algorithms": {"linear": {}}}
    result = heldout.compare(frame, config | {"analyses": [{name: {"limit": 1}}, "screen"]})
    known = frame.iloc[result.outcome.development.table.row - 1]
    (row,) = result.findings[name].tables["spread"]
    sd = known[["signal", "noise"]].std(ddof=0)
    assert (row["feature"], row["sd"]) == (sd.idxmax(), pytest.approx(sd.max()))
    settings = result.outcome.config
    assert parse_config(settings.model_dump(mode="json", exclude_defaults=True)) == settings

    data = ReportData(None, (result.findings[name],))
    files = figures.draw(data)
    html = page.render(data, files)["report.html"].decode()
    assert "<h3>Spread</h3>" in html and 'id="figure-spread"' in html and "varies most" in html
    assert sd.idxmax() in files["figures/spread.csv"].decode()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"my_analyses.SPREAD": {"limt": 1}}, r"(?s)analyses.my_analyses.SPREAD.limt.*'limit'"),
        (["my_analyses.SPRED"], "cannot be loaded"),
        (["my_analyses.compute"], "heldout.analyses.Analysis"),
    ],
)
def test_mistakes_are_named(given, words):
    with pytest.raises(HeldoutError, match=words):
        parse_config({"data": {"generator": "gaussian"}, "analyses": given})


def test_the_schema_has_each_analysis_options():
    assert "Shuffles of each column." in json.dumps(Config.model_json_schema())


def test_a_config_with_every_analysis_imports_no_numerical_library():
    code = (
        "import sys; from heldout.config import parse_config, analyses\n"
        "every = dict.fromkeys(analyses.ANALYSES) | {'subgroups': {'by': 'x'}}\n"
        "parse_config({'data': {'generator': 'gaussian'}, 'analyses': every})\n"
        "print({'numpy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
