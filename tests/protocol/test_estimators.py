"""Estimator objects, pipelines and other libraries' estimators, against fitting them by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import heldout
from heldout.errors import HeldoutError
from heldout.protocol.model import refit
from heldout.study.codec import encode, typed


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age [y]": rng.uniform(20, 80, 200),
            "dose": rng.lognormal(size=200),
            "site": rng.choice(["north", "south", "west"], 200),
            "ward": pd.Categorical(rng.choice([3, 7], 200)),
            "smoker": rng.random(200) < 0.4,
        }
    )
    risk = (frame["age [y]"] - 55) / 10 + 2 * (frame.site == "west") + frame.smoker - 1
    return frame.assign(y=np.where(rng.random(200) < expit(risk), "yes", "no"))


def compare(frame, **entry):
    config = {"data": {"target": "y"}, "algorithms": {"it": entry}}
    return heldout.compare(frame, config)


def assert_fitted_by_hand(result, frame, estimator):
    development = result.outcome.development
    train = frame.iloc[development.table.row[development.refit] - 1]
    theirs = clone(estimator).fit(train.drop(columns="y"), train.y)
    expected = theirs.predict_proba(frame.drop(columns="y"))
    np.testing.assert_allclose(result.evaluated_model.predict_proba(frame), expected, atol=1e-6)


def test_a_pipeline_gets_the_raw_columns_with_their_names_and_types(frame):
    frame.loc[::9, "dose"] = np.nan
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["dose", "age [y]"]),
        (OneHotEncoder(categories=[["west", "north", "south"]]), ["site"]),
        (OneHotEncoder(categories=[[3, 7]]), make_column_selector(dtype_include="category")),
        ("passthrough", make_column_selector(dtype_include=bool)),
    )
    pipeline = Pipeline([("columns", columns), ("model", LogisticRegression())])
    result = compare(
        frame, estimator=pipeline, grid={"model__C": stats.loguniform(0.1, 9)}, budget=4
    )
    best = result.summary["algorithms"]["it"]["params"]
    assert len(set(result.sweep.query("algorithm == 'it'").params)) == 4
    assert not hasattr(pipeline[-1], "coef_")
    assert_fitted_by_hand(result, frame, pipeline.set_params(**best))


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(FunctionTransformer(np.log1p), LogisticRegression()),
        make_pipeline(MinMaxScaler((-1, 1)), SelectKBest(f_classif, k=1), GaussianNB()),
    ],
)
def test_a_pipelines_numbers_are_not_scaled_behind_its_back(frame, estimator):
    frame = frame[["age [y]", "dose", "y"]]
    assert_fitted_by_hand(compare(frame, estimator=estimator), frame, estimator)


def test_a_pipeline_is_given_the_indicators_and_medians_that_it_lacks(frame):
    frame.loc[::9, "dose"] = np.nan
    result = compare(frame, estimator=make_pipeline(StandardScaler(), SVC()))
    given = result.model.preprocess(frame)
    assert list(given)[:4] == ["age [y]", "dose", "site_north", "site_south"]
    assert given["age [y]"].equals(frame["age [y]"])
    assert given.dose.notna().all()


def test_objects_as_values_are_swept_and_listed_as_text(frame):
    steps = [("scale", StandardScaler()), ("model", SVC())]
    grid = [
        {"model": [GaussianNB(), DecisionTreeClassifier(max_depth=2)]},
        {"model": [LogisticRegression()], "model__C": np.array([0.001, 1])},
    ]
    result = compare(frame, estimator=Pipeline(steps), grid=grid)
    sweep = result.sweep.query("algorithm == 'it'")
    assert json.loads(sweep.params.iloc[1]) == {"model": "DecisionTreeClassifier(max_depth=2)"}
    assert sweep.score.nunique() == 4
    json.dumps(result.summary)


@pytest.mark.parametrize(
    "estimator",
    [
        BaggingClassifier(DecisionTreeClassifier(max_features=1), n_estimators=3, n_jobs=2),
        CalibratedClassifierCV(SVC(class_weight={"c1": 3}), cv=KFold(3, shuffle=True)),
        StackingClassifier([("a", DecisionTreeClassifier(splitter="random")), ("b", SVC())]),
    ],
)
def test_meta_estimators_are_seeded_throughout(make_table, study, estimator):
    run = study(make_table(), {"it": {"estimator": estimator}})
    models = [refit(run.algorithms["it"], {}, run.development) for _ in range(2)]
    first, second = (model.predict(run.test).scores for model in models)
    assert np.array_equal(first, second)
    assert run.swept("it").candidates[0].score > 0.7


def test_folds_inside_a_pipeline_keep_groups_whole(make_table, study):
    pipeline = make_pipeline(StandardScaler(), LogisticRegressionCV(Cs=2, cv=KFold(3)))
    run = study(make_table(groups=20), {"it": {"estimator": pipeline}})
    [fitted] = refit(run.algorithms["it"], {}, run.development).pipeline.estimators
    ids = run.train.units.ids
    assert [set(ids[fit]) & set(ids[score]) for fit, score in fitted[-1].cv] == [set()] * 3
    with pytest.raises(HeldoutError, match="breaks groups"):
        study(make_table(groups=20), {"it": {"estimator": BaggingClassifier(pipeline)}})


class ByName(ClassifierMixin, BaseEstimator):
    def fit(self, x, y):
        return self

    def predict(self, x):
        return x["site_west"] > 0


class ByPosition(ByName):
    def predict(self, x):
        return x[:, 4] > 0


@pytest.mark.parametrize("cls", [ByName, ByPosition])
def test_an_estimator_gets_names_if_it_can_use_them_and_else_an_array(frame, cls):
    config = {"algorithms": {"it": {"estimator": cls}}, "selection": {"metric": "accuracy"}}
    result = heldout.compare(frame, config | {"data": {"target": "y"}})
    assert list(result.model.predict(frame) == "yes") == list(frame.site == "west")


@pytest.mark.parametrize("preset", ["logistic", "svm", "boosting"])
def test_sparse_output_scores_as_dense_output_does(make_table, study, preset):
    found = []
    for encode_as in ("onehot", "onehot-dense"):
        bins = {"estimator": "sklearn.preprocessing.KBinsDiscretizer", "encode": encode_as}
        entry = {"steps": {"bins": bins, "scale": {"estimator": StandardScaler(with_mean=False)}}}
        run = study(make_table(), {preset: entry | {"grid": {"max_iter": [200, 300]}}})
        found.append([candidate.score for candidate in run.swept(preset).candidates])
    assert found[0] == pytest.approx(found[1], abs=0.02)


def test_a_config_names_objects_in_the_studys_file(make_table, study, tmp_path, monkeypatch):
    (tmp_path / "own_objects.py").write_text(
        "from scipy.stats import loguniform\n"
        "from sklearn.feature_selection import SelectKBest\n"
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.preprocessing import MinMaxScaler\n"
        "from sklearn.svm import SVC\n"
        "pipeline = make_pipeline(MinMaxScaler(), SelectKBest(k=2), SVC())\n"
        "prior = loguniform(2, 9)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    entry = {
        "estimator": "own_objects.pipeline",
        "params": {"minmaxscaler.feature_range": [0, 5]},
        "grid": {
            "svc__C": {"import": "own_objects.prior"},
            "selectkbest__score_func": [{"import": "sklearn.feature_selection.chi2"}],
        },
        "budget": 3,
    }
    run = study(make_table(), {"it": entry})
    algorithm = run.algorithms["it"]
    assert typed(json.loads(encode(algorithm)[0]), type(algorithm)) == algorithm
    assert len({s["svc__C"] for s in algorithm.settings if 2 <= s["svc__C"] <= 9}) == 3
    [fitted] = refit(algorithm, algorithm.settings[0], run.development).pipeline.estimators
    assert (fitted[0].feature_range, fitted[1].score_func.__name__) == ((0, 5), "chi2")


def test_a_learner_from_outside_the_package(make_table, study, tmp_path, monkeypatch):
    (tmp_path / "own_learner.py").write_text(
        "from heldout.learners import Learner\n"
        "BAYES = Learner(\n"
        "    estimators={'classifier': 'sklearn.naive_bayes.GaussianNB'},\n"
        "    grids=lambda shape: [{'var_smoothing': [1e-9, shape.columns]}],\n"
        ")\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    found = study(make_table(), {"it": {"preset": "own_learner.BAYES"}}).swept("it")
    assert [candidate.params["var_smoothing"] for candidate in found.candidates] == [1e-9, 5]
    assert found.candidates[found.best].score > 0.7


@pytest.mark.parametrize("as_step", [False, True])
def test_a_sampler_changes_only_the_rows_that_are_fitted_on(frame, as_step):
    pytest.importorskip("imblearn")
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline

    frame = frame[["age [y]", "dose", "y"]]
    smote = SMOTE(sampling_strategy={"yes": 300}, random_state=1)
    pipeline = make_pipeline(StandardScaler(), smote, LogisticRegression())
    entry = {"estimator": LogisticRegression, "steps": {"smote": {"estimator": smote}}}
    result = compare(frame, **entry if as_step else {"estimator": pipeline})
    assert_fitted_by_hand(result, frame, pipeline)


BOOSTERS = {
    "xgboost.XGBClassifier": {"n_estimators": 5, "subsample": 0.6, "eta": 0.5},
    "lightgbm.LGBMClassifier": {"n_estimators": 5, "feature_fraction": 0.6, "num_threads": 2},
    "catboost.CatBoostClassifier": {"iterations": 5, "thread_count": 2},
}


@pytest.mark.parametrize("path", BOOSTERS)
def test_boosters_run_quietly_on_any_column_names(frame, path, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    first, second = (compare(frame, estimator=path, params=BOOSTERS[path]) for _ in range(2))
    assert first.summary["headline"]["value"] > 0.7
    assert np.array_equal(first.model.predict_proba(frame), second.model.predict_proba(frame))
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("path", BOOSTERS)
def test_boosters_on_a_fold_that_lacks_a_class(make_table, study, path):
    y = np.concatenate([np.arange(55) % 2 * 2, np.arange(65) % 3])
    table = make_table("multiclass", x=y[:, None] + 0.0, y=y, time=True)
    params = BOOSTERS[path] | ({"min_child_samples": 2} if "lightgbm" in path else {})
    run = study(table, {"it": {"estimator": path, "params": params}}, "accuracy", "cv")
    found = run.swept("it")
    assert not found.failures
    assert found.candidates[0].split_scores[0] == 1


@pytest.mark.parametrize("path", BOOSTERS)
def test_a_boosters_misspelt_parameter_is_caught(make_table, study, path):
    cls = heldout.learners.algorithm.load(path)
    for entry in (
        {"estimator": path, "grid": {"max_dept": [2]}},
        {"estimator": make_pipeline(cls()), "params": {f"{cls.__name__.lower()}__max_dept": 2}},
    ):
        with pytest.raises(HeldoutError, match=r"(?s)no parameter 'max_dept'.*'max_depth'"):
            study(make_table(), {"it": entry})


def test_catboost_keeps_its_own_seed_and_takes_categories_natively(frame):
    from catboost import CatBoostClassifier

    options = {"iterations": 9, "random_seed": 4, "cat_features": ["site", "ward"]}
    result = compare(frame, estimator=CatBoostClassifier(**options))
    [fitted] = result.model.estimators_
    assert (fitted.random_seed_, fitted.get_cat_feature_indices()) == (4, [2, 3])


def test_every_default_logistic_setting_gets_the_share_of_rare_cases_right(make_table, study):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 10))
    y = (rng.random(500) < expit(x[:, 0] - 3.3)).astype(int)
    run = study(make_table(x=x, y=y), {"logistic": {}})
    for setting in run.algorithms["logistic"].settings:
        risks = refit(run.algorithms["logistic"], setting, run.development).predict(run.train)
        assert risks.scores.mean() == pytest.approx(run.train.y.mean(), rel=0.01)
