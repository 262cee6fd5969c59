from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.preprocessing import StandardScaler

import heldout
from heldout.report import figures, page
from heldout.report.blocks import Chart
from heldout.report.dossier import Dossier
from heldout.report.drawing import export
from heldout.report.plot import Axis, Band, Dots, Line, Plot, Segments
from heldout.report.sections import sections
from heldout.stats.predictions import Predictions

CURVES = {"confusion", "roc", "precision-recall"}


def table(report, name):
    return pd.read_csv(BytesIO(report.files[f"figures/{name}.csv"]))


def labels(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def charts(dossier, anchor):
    (section,) = (each for each in sections(dossier) if each.anchor == anchor)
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
    assert set(charts(report.dossier, "model")) == expected
    for name in expected | {"scores", "map"}:
        assert report.files[f"figures/{name}.pdf"].startswith(b"%PDF")
        assert labels(report.files[f"figures/{name}.svg"])
        assert len(table(report, name))


def test_same_bytes_however_the_work_is_shared(reports, monkeypatch):
    report = reports("multilabel")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "figure.facecolor": "red"}):
        shares = [figures.draw(report.dossier, share, 3) for share in (2, 0, 1)]
    files = {name: content for share in shares for name, content in share.items()}
    assert len(files) == sum(map(len, shares))
    assert files | page.render(report.dossier, files) == report.files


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
        dossier = Dossier(heldout.compare(points, config).outcome)
        drawn = pd.DataFrame(charts(dossier, "data")["feature"].plot().table).to_numpy()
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
    drawn = charts(Dossier(replace(outcome, evaluations=evaluations)), "model")
    assert set(drawn) == expected
    assert all(b"nan" not in export(chart.plot(), name)["svg"] for name, chart in drawn.items())


def test_ten_thousand_settings_make_a_small_figure(reports):
    outcome = reports("binary").outcome
    sweep = outcome.selection.sweeps["logistic"]
    first = sweep.candidates[0]
    many = tuple(replace(first, params={"C": 1.001**k}, score=k / 1e4) for k in range(10_000))
    sweeps = outcome.selection.sweeps | {"logistic": replace(sweep, candidates=many, best=9999)}
    dossier = Dossier(replace(outcome, selection=replace(outcome.selection, sweeps=sweeps)))
    plot = charts(dossier, "sweeps")["sweep-logistic"].plot()
    assert len(export(plot, "sweep")["svg"]) < 80_000
    assert pd.DataFrame(plot.table)["best"].tolist() == [False] * 9999 + [True]


@pytest.mark.filterwarnings("error")
def test_labels_are_drawn_as_typed():
    names = ["$a_b$", r"\frac{", "再発", "<&>", "_x"]
    plot = Plot(Axis("two\nlines\x00"), Axis(names=names), [Dots([1], [0], label="_y")], {})
    assert {*names, "two lines ", "_y"} <= set(labels(export(plot, "names")["svg"]))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values", [[], [None], [0, 0], [5, 5], [1e-12, 3e-12], [1e12, 1e12 + 1e6], [-1, 1, np.inf]]
)
@pytest.mark.filterwarnings("error")
def test_any_range_gets_distinct_ticks(values, log):
    marks = [Line(values, values), Band(values, values, values), Segments(*[values] * 4)]
    ticks = labels(export(Plot(Axis(log=log), Axis(ticks=False), marks, {}), "range")["svg"])
    assert len(ticks) == len(set(ticks)) >= 2
