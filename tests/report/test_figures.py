import re
import subprocess
import sys
import warnings
from dataclasses import replace
from functools import partial
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.preprocessing import StandardScaler

import heldout
from heldout.display.blocks import Chart
from heldout.display.figure import export, make_figure
from heldout.display.plots import dots, forest, name_rows
from heldout.report import figures, page
from heldout.report.data import ReportData
from heldout.report.sections import sections
from heldout.stats.estimates import Interval
from heldout.stats.predictions import Predictions

CURVES = {"confusion", "roc", "precision-recall"}


def table(report, name):
    return pd.read_csv(BytesIO(report.files[f"figures/{name}.csv"]))


def labels(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def svg_of(chart):
    return export(make_figure(chart)[0], chart.name)["svg"]


def charts(data, anchor):
    (section,) = (each for each in sections(data) if each.anchor == anchor)
    return {block.name: block for block in section.blocks if isinstance(block, Chart)}


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("binary", CURVES | {"calibration", "decision-curve"}),
        ("awkward", CURVES),
        ("multilabel", CURVES | {"calibration"}),
        ("series", {"predicted-u", "residuals-u", "predicted-v", "residuals-v"}),
    ],
)
def test_figures_suit_the_task(reports, study, expected):
    report = reports(study)
    assert set(charts(report.data, "model")) == expected
    for name in expected | {"scores", "map"}:
        assert report.files[f"figures/{name}.pdf"].startswith(b"%PDF")
        assert labels(report.files[f"figures/{name}.svg"])
        assert len(table(report, name))


def test_same_bytes_however_the_work_is_shared(reports, monkeypatch):
    report = reports("multilabel")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "figure.facecolor": "red"}):
        shares = [figures.draw(report.data, share, 3) for share in (2, 0, 1)]
    files = {name: content for share in shares for name, content in share.items()}
    assert len(files) == sum(map(len, shares))
    assert files | page.render(report.data, files) == report.files


def test_confusion_and_roc_agree_with_scikit_learn(reports):
    report = reports("binary")
    (evaluation,) = report.outcome.evaluations
    said = evaluation.predictions[evaluation.chosen]
    counts = table(report, "confusion").pivot(index="observed", columns="predicted", values="rows")
    counts = counts.loc[["well", "ill"], ["well", "ill"]].fillna(0)
    assert (counts.to_numpy() == confusion_matrix(evaluation.truth, said.predicted)).all()
    roc = table(report, "roc")
    area = np.trapezoid(roc["sensitivity"], roc["false_positive_rate"])
    assert area == pytest.approx(roc_auc_score(evaluation.truth, said.scores), abs=0.003)
    assert (roc["low"] <= roc["sensitivity"]).all() and (roc["sensitivity"] <= roc["high"]).all()


def test_nested_figures_count_each_row_once(reports):
    assert table(reports("nested"), "confusion")["rows"].sum() == 240


def test_map_is_the_pca_of_the_non_test_rows(reports):
    report = reports("noise")
    expected = PCA(2).fit_transform(
        StandardScaler().fit_transform(report.outcome.development.table.x)
    )
    drawn = table(report, "map")[["pc1", "pc2"]].to_numpy()
    assert len(drawn) == 192
    assert np.allclose(np.sort(abs(drawn), axis=0), np.sort(abs(expected), axis=0), atol=0.006)


def test_datasaurus_sets_look_different(shared):
    dozen = pd.read_csv(shared / "DatasaurusDozen-Long.tsv", sep="\t")
    config = {"data": {"target": "y"}, "algorithms": {"ridge": {"grid": {"alpha": [1]}}}}
    occupied = []
    for name in ("dino", "star"):
        points = dozen[dozen["dataset"] == name][["x", "y"]]
        data = ReportData(heldout.compare(points, config).outcome)
        drawn = make_figure(charts(data, "data")["feature"])[1].to_numpy()
        assert len(drawn) > 100
        assert abs(drawn[:, None] - points.to_numpy()).max(axis=2).min(axis=1).max() < 0.06
        occupied.append(set(map(tuple, drawn // 10)))
    assert len(occupied[0] & occupied[1]) < len(occupied[0] | occupied[1]) / 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda y, p: (y, Predictions(p.predicted)), {"confusion"}),
        (lambda y, p: (0 * y, p), {"confusion", "calibration"}),
        (lambda y, p: (y, Predictions(y, np.where(y, np.inf, -np.inf))), CURVES),
    ],
    ids=["labels alone", "one class", "infinite scores"],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_predictions(reports, change, expected):
    outcome = reports("binary").outcome
    (evaluation,) = outcome.evaluations
    truth, said = change(evaluation.truth, evaluation.predictions[evaluation.chosen])
    predictions = evaluation.predictions | {evaluation.chosen: said}
    evaluations = (replace(evaluation, truth=truth, predictions=predictions),)
    drawn = charts(ReportData(replace(outcome, evaluations=evaluations)), "model")
    assert set(drawn) == expected
    assert all(b"nan" not in svg_of(chart) for chart in drawn.values())


def test_ten_thousand_settings_make_a_small_figure(reports):
    outcome = reports("binary").outcome
    sweep = outcome.selection.sweeps["logistic"]
    first = sweep.candidates[0]
    many = tuple(replace(first, params={"C": 1.001**k}, score=k / 1e4) for k in range(10_000))
    sweeps = outcome.selection.sweeps | {"logistic": replace(sweep, candidates=many, best=9999)}
    data = ReportData(replace(outcome, selection=replace(outcome.selection, sweeps=sweeps)))
    figure, numbers = make_figure(charts(data, "sweeps")["sweep-logistic"])
    assert len(export(figure, "sweep")["svg"]) < 80_000
    assert numbers["best"].tolist() == [False] * 9999 + [True]


@pytest.mark.filterwarnings("error")
def test_labels_are_drawn_as_typed():
    names = ["$a_b$", r"\frac{", "再発", "<&>", "_x"]

    def draw(ax):
        dots(ax, [1], [0], "red", label="_y")
        name_rows(ax, [*names, "start " + "long " * 40 + "end"])
        ax.set_xlabel("two\nlines\x00 $x^$")
        return {}

    figure, _ = make_figure(Chart("names", "", "", draw))
    drawn = labels(export(figure, "names")["svg"])
    assert {*names, "two lines  $x^$", "_y"} <= set(drawn)
    assert any(re.fullmatch("start .*….* end", text) for text in drawn)
    # The same holds when a user saves the figure under their own settings.
    with warnings.catch_warnings(action="ignore"), matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(own := BytesIO(), format="svg")
    assert labels(own.getvalue()) == drawn


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values", [[], [None], [0, 0], [5, 5], [1e-12, 3e-12], [1e12, 1e12 + 1e6], [-1, 1, np.inf]]
)
@pytest.mark.filterwarnings("error")
def test_any_range_gets_distinct_ticks(values, log):
    def draw(ax):
        ax.plot(np.array(values, dtype=float), np.zeros(len(values)))
        ax.set(yticks=[], xscale="log" if log and values and (values[0] or 0) > 0 else "linear")
        return {}

    ticks = labels(svg_of(Chart("range", "", "", draw)))
    assert len(ticks) == len(set(ticks)) >= 2


def test_figures_have_real_axes_that_hold_the_numbers_of_their_table(reports):
    report = reports("binary")
    figure, numbers = make_figure(figures.charts(report.data)["roc"])
    (ax,) = figure.axes
    assert isinstance(figure, Figure) and ax.get_ylabel() == "Sensitivity"
    chosen = f"{report.outcome.selection.chosen} (chosen)"
    assert chosen in [text.get_text() for text in ax.get_legend().get_texts()]
    (line,) = (line for line in ax.lines if line.get_label() == chosen)
    assert line.get_ydata()[1:] == pytest.approx(numbers["sensitivity"].to_numpy(), abs=1e-4)
    assert export(figure, "roc")["svg"] == report.files["figures/roc.svg"]
    ax.set_xlabel("My own label")
    assert "My own label" in labels(export(figure, "roc")["svg"])


def test_an_open_interval_runs_to_the_edge_and_a_missing_one_is_not_drawn():
    estimates = [Interval(2, 1, None), Interval(3, 2.5, 9), Interval(1, None, None)]
    rows = [(str(k), estimate, "red") for k, estimate in enumerate(estimates)]
    (ax,) = make_figure(Chart("f", "", "", partial(forest, rows, "", 0)))[0].axes
    left, right = ax.get_xlim()
    assert left < 0 and right > 9
    assert [bar[:, 0].tolist() for bar in ax.collections[-1].get_segments()] == [
        [1, right],
        [2.5, 9],
    ]


def test_pdfs_embed_truetype_and_have_the_same_bytes_in_another_process(monkeypatch):
    code = (
        "import sys; from heldout.display.figure import Chart, export, make_figure\n"
        "chart = Chart('x', '', '', lambda ax: ax.set(title='Größe', xlabel='Dose') and {})\n"
        "sys.stdout.buffer.write(b''.join(export(make_figure(chart)[0], 'x').values()))"
    )
    files = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        monkeypatch.setenv("SOURCE_DATE_EPOCH", seed)
        files.append(subprocess.check_output([sys.executable, "-c", code]))
    assert files[0] == files[1]
    assert b"/FontFile2" in files[0] and b"/Type3" not in files[0]


@pytest.mark.parametrize(
    "draw",
    [
        partial(forest, [("a", Interval(None, None, None), "red")], "", None),
        partial(forest, [("a", Interval(np.inf, -np.inf, np.inf), "red")] * 2, "", 0),
        lambda ax: name_rows(ax, []),
        lambda ax: (ax.plot([1, 100], [np.nan] * 2), ax.set_xscale("log")),
        lambda ax: (ax.set_xscale("log"), ax.plot([1e-200, 1e200], [0, 1])),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_figure_with_nothing_to_show_is_drawn_quietly(draw, caplog):
    assert b"nan" not in svg_of(Chart("empty", "", "", lambda ax: draw(ax) and {}))
    assert not caplog.records
