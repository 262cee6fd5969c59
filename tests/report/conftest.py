"""Small real studies, each run and rendered once."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.report import figures, page
from heldout.report.data import LookRecord, ReportData

LOGISTIC = {"grid": {"C": [0.01, 0.1, 1, 10]}}
KNN = {"grid": {"n_neighbors": [15]}}
AWKWARD = [
    "$a_b$ & <script>alert(1)</script>",
    "=SUM(A1)",
    "再発 ремиссия",
    "very long " * 12 + "name",
]
GRAPH = (("collect", "partition"), ("partition", "evaluate"), ("evaluate", "report"))


def features(rows=240):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return frame, frame["a"] + 0.5 * rng.normal(size=rows), rng


def binary():
    frame, signal, rng = features()
    frame["y"] = np.where(signal > 0.3, "ill", "well")
    frame["patient"] = [f"SECRET-{row // 2:04}" for row in range(len(frame))]
    frame.loc[rng.random(len(frame)) < 0.1, "b"] = np.nan
    data = {"target": "y", "positive": "ill", "group": "patient"}
    stump = {"preset": "tree", "grid": {"max_depth": [1]}}
    return frame, {"data": data, "algorithms": {"logistic": LOGISTIC, "knn": KNN, "stump": stump}}


def awkward():
    """Multiclass, with hard names, no probabilities, and fits that fail."""
    frame, signal, _ = features()
    frame["cost in $ per $100"] = np.array(AWKWARD)[pd.qcut(signal, 4, labels=False)]
    algorithms = {
        "100% <b>mine</b>_#1": {"estimator": "sklearn.svm.LinearSVC", "grid": {"C": [0.1, 1]}},
        "knn": {"grid": {"n_neighbors": [140, 5000]}},
        "broken": {"estimator": "sklearn.naive_bayes.MultinomialNB"},
    }
    return frame, {"data": {"target": "cost in $ per $100"}, "algorithms": algorithms}


def multilabel():
    frame, signal, _ = features()
    frame["p"], frame["q"] = (signal > 0).astype(int), (signal + frame["b"] > 1).astype(int)
    return frame, {"data": {"target": ["p", "q"]}, "algorithms": {"knn": KNN}}


def series():
    """Two numeric targets in time."""
    frame, signal, _ = features()
    frame["u"], frame["v"] = 1e7 * signal, 1e-6 * (signal + frame["b"])
    frame["day"] = pd.date_range("2024-01-01", periods=len(frame))
    data = {"target": ["u", "v"], "time": "day"}
    return frame, {"data": data, "algorithms": {"ridge": {"grid": {"alpha": [1]}}}}


def nested():
    frame, config = binary()
    selection = {"method": "nested", "folds": 3, "repeats": 2}
    return frame, config | {
        "selection": selection,
        "algorithms": {"logistic": LOGISTIC, "knn": KNN},
    }


def noise():
    frame, _, rng = features()
    frame["y"] = rng.permutation(np.arange(len(frame)) % 2)
    return frame, {"data": {"target": "y"}, "algorithms": {"knn": KNN}, "analyses": ["screen"]}


STUDIES = {make.__name__: make for make in (binary, awkward, multilabel, series, nested, noise)}


@dataclass(frozen=True)
class Report:
    data: ReportData
    files: dict

    @property
    def outcome(self):
        return self.data.outcome

    @property
    def html(self):
        return self.files["report.html"].decode()


def rendered(data):
    files = figures.draw(data, 0, 1)
    return Report(data, files | page.render(data, files))


@cache
def report_of(name):
    frame, config = STUDIES[name]()
    result = heldout.compare(frame, {"selection": {"method": "holdout"}} | config)
    selection = result.outcome.selection
    look = LookRecord("2024-05-01", "abc1234", 1, selection.chosen, tuple(selection.sweeps), 48)
    findings, provenance = tuple(result.findings.values()), {"SHA-256": "0f" * 32}
    return rendered(ReportData(result.outcome, findings, (), (look,), provenance, GRAPH))


@pytest.fixture(scope="session")
def reports():
    return report_of


@pytest.fixture(scope="session")
def render():
    return rendered


@pytest.fixture(params=STUDIES)
def report(request):
    return report_of(request.param)
