"""`model.joblib` and `result.model`: the study's model as a scikit-learn estimator."""

import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import get_scorer, roc_auc_score

import heldout
from heldout.data.conform import conform
from heldout.protocol.persistence import export_model
from heldout.protocol.tables import new_predictions

WITHOUT_HELDOUT = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ("heldout", "pyarrow", "pydantic", "own_model"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import joblib, pandas as pd
frame = pd.read_csv("table.csv").iloc[:, ::-1].assign(extra="ignored")
for name in sys.argv[1:]:
    model = joblib.load(f"{name}.joblib")
    joblib.dump((model.predict(frame).tolist(), model(frame)), f"{name}.out")
"""
OWN_MODEL = """
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

def month(frame):
    return frame.seen.dt.month.to_frame()

columns = make_column_transformer(
    (FunctionTransformer(month), ["seen"]),
    (FunctionTransformer(lambda x: x.fillna(0) / 50), ["age"]),
    (OneHotEncoder(handle_unknown="ignore"), ["grade", "pain", "smoker"]),
)
pipeline = make_pipeline(columns, LogisticRegression())
"""
# By name: the target, the algorithm, and the decision.
STUDIES = {
    "threshold": ("y", {"preset": "logistic"}, {"threshold": 0.2}),
    "costs": ("stage", {"preset": "svm", "grid": {}}, {"costs": {"1": {"2": 4}}}),
    "scores": ("y", {"preset": "ridge", "steps": {"select": {"k": 4}, "pca": {}}}, {}),
    "batches": ("y", {"preset": "sgd", "grid": {"batch_size": [8], "max_iter": [5]}}, {}),
    "labels": (["smoker", "relapsed"], {"preset": "logistic", "grid": {}}, {}),
    "numbers": ("stay", {"preset": "svm", "grid": {}}, {}),
    "counts": ("stay", {"preset": "ridge", "grid": {}, "steps": ["prevalence", "clr"]}, {}),
    "column": ("y", {"column": "stay"}, {}),
    "own": ("y", {"estimator": "own_model.pipeline"}, {}),
}


def untidy_table(rows=160):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, rows).round(1)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D")
    columns = {
        "id": [f"P{row:03}" for row in range(rows)],
        "age": np.where(np.arange(rows) % 11, age, -999),
        " share ": [f"{value}%" for value in rng.integers(100, size=rows)],
        "crp": np.where(np.arange(rows) % 40, rng.integers(5, 90, rows).astype(str), "<5"),
        "seen": dates.strftime("%d/%m/%Y"),
        "pressure": [f"{100 + row % 47}/{60 + row % 31}" for row in range(rows)],
        "grade": rng.choice(["01", "02", "10", ""], rows),
        "pain": rng.choice(["None", "mild ", "severe"], rows),
        "smoker": rng.choice(["TRUE", "FALSE"], rows),
        "relapsed": rng.choice(["TRUE", "FALSE"], rows),
        "stage": rng.choice([1, 2, 10], rows),
        "stay": (age + rng.normal(0, 30, rows)).round(2),
        "y": np.where(rng.random(rows) < expit((age - 55) / 10), "case", "control"),
    }
    return pd.DataFrame(columns)


def test_the_file_predicts_as_heldout_does_where_heldout_is_absent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    untidy_table().to_csv("table.csv", index=False)
    Path("own_model.py").write_text(OWN_MODEL)
    expected = {}
    for name, (target, entry, decision) in STUDIES.items():
        data = {"path": "table.csv", "target": target, "missing": ["-999"]}
        config = {"data": data | {"types": {"grade": "category"}}, "decision": decision}
        result = heldout.compare(None, config | {"algorithms": {"it": entry}})
        development, config = result.outcome.development, result.outcome.config
        schema, model = development.table.schema, result.models["it"]
        export_model(Path(f"{name}.joblib"), model, schema, config)
        new = conform(Path("table.csv"), schema, config, labelled=False)
        expected[name] = new_predictions(model, development, new)
    subprocess.run([sys.executable, "-I", "-c", WITHOUT_HELDOUT, *STUDIES], check=True)

    def check(name, labels, columns):
        predicted, scores = joblib.load(f"{name}.out")
        assert predicted == labels(expected[name]).to_numpy().tolist()
        np.testing.assert_allclose(scores, expected[name][columns], atol=1e-9)

    for name in ("threshold", "own"):
        check(name, lambda p: p.prediction, ["probability_case", "probability_control"])
    for name in ("scores", "batches", "column"):
        check(name, lambda p: p.prediction, "score_control")
    check("costs", lambda p: p.prediction.astype(int), [f"probability_{k}" for k in (1, 2, 10)])
    labels = ["probability_smoker", "probability_relapsed"]
    check("labels", lambda p: p.filter(like="prediction") == "TRUE", labels)
    for name in ("numbers", "counts"):
        np.testing.assert_allclose(joblib.load(f"{name}.out")[0], expected[name].prediction)
    cases = expected["threshold"].probability_case >= 0.2
    assert list(expected["threshold"].prediction == "case") == list(cases)


@pytest.fixture(scope="module")
def fitted():
    frame = untidy_table()[["id", "stay", "stage", "pain", "y"]].assign(
        smoker=np.arange(160) % 3 == 0
    )
    config = {"data": {"target": "y"}, "algorithms": {"logistic": {"grid": {}}}}
    return heldout.compare(frame, config), frame


def test_scikit_learns_scorers_and_inspection_take_it(fitted):
    result, frame = fitted
    model, risks = result.model, result.predict(frame).probability_case
    auroc = roc_auc_score(frame.y == "case", risks)
    assert get_scorer("roc_auc")(model, frame, frame.y) == pytest.approx(auroc)
    found = permutation_importance(model, frame, frame.y, scoring="roc_auc", random_state=0)
    importance = pd.Series(found.importances_mean, frame.columns)
    assert (importance.idxmax(), importance["id"]) == ("stay", 0)
    curve = partial_dependence(model, frame, ["pain"], categorical_features=["pain"])
    by_hand = model.predict_proba(frame.assign(pain="severe"))[:, 1].mean()
    assert curve.average[0, -1] == pytest.approx(by_hand)


@pytest.mark.filterwarnings("ignore")
def test_shap_takes_it(fitted):
    shap = pytest.importorskip("shap")
    result, frame = fitted
    model = result.model
    x = frame[model.feature_names_in_]
    explainer = shap.KernelExplainer(model.predict_proba, x[:10])
    total = explainer.shap_values(x[10:12], silent=True).sum(axis=1) + explainer.expected_value
    np.testing.assert_allclose(total, model.predict_proba(x[10:12]))


def test_rows_that_it_cannot_read_are_refused(fitted):
    result, frame = fitted
    with pytest.raises(ValueError, match=r"lack the column.*'stay'"):
        result.model.predict(frame.drop(columns="stay"))
    with pytest.raises(ValueError, match="should hold numbers, not 'long'"):
        result.model.predict(frame.assign(stay="long"))
    with pytest.raises(ValueError, match="needs the 4 columns"):
        result.model.predict(frame.to_numpy())


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([0, 1], "int32"),
        ([False, True], bool),
        ([0.0, 1.0], float),
        (["0", "1"], "str"),
        ([7, 3], "Int64"),
        (["b", "a"], "category"),
    ],
)
def test_predictions_keep_the_targets_type_and_the_frames_index(labels, dtype):
    x = np.linspace(-1, 1, 60)
    y = pd.Series([labels[int(value > 0)] for value in x], dtype=dtype)
    frame = pd.DataFrame({"x": x + np.sign(x), "y": y}).sample(frac=1, random_state=0)
    frame.index += 100
    result = heldout.compare(frame, {"data": {"target": "y"}, "algorithms": {"tree": {"grid": {}}}})
    pd.testing.assert_series_equal(result.predict(frame).prediction, frame.y, check_names=False)
    assert list(result.model.predict(frame)) == list(frame.y)
    tested = result.predictions.query("algorithm == 'tree'")
    pd.testing.assert_series_equal(tested.truth, frame.y[tested.index], check_names=False)
