import numpy as np
import pytest

from heldout.errors import HeldoutError
from heldout.learners import LEARNERS
from heldout.learners.learner import DataShape
from heldout.protocol import algorithms
from heldout.protocol.model import refit

TASKS = ["binary", "multiclass", "multilabel", "regression", "multioutput"]
BRIEF = {
    "forest": {"n_estimators": 10},
    "boosting": {"max_iter": 10},
    "mlp": {"max_iter": 30, "learning_rate_init": 0.03, "hidden_layer_sizes": [8]},
    "sgd": {"alpha": 0.01},
}


@pytest.mark.parametrize(
    ("name", "task"),
    [
        (name, task)
        for name, preset in LEARNERS.items()
        for task in TASKS
        if ("classifier" if task in TASKS[:3] else "regressor") in preset.estimators
    ],
)
def test_every_preset_learns_every_task(make_table, study, name, task):
    table = make_table(task, rows=200, columns=3, seed=4)
    if table.schema.target.task == "regression":
        table = make_table(task, x=table.x, y=table.y * 1000 + 50_000)
    run = study(table, {name: {"params": BRIEF.get(name, {})}})
    found, sign = run.swept(name), 1 if run.metric.higher_is_better else -1
    model = refit(run.algorithms[name], found.candidates[found.best].params, run.development)
    nothing = refit(run.algorithms["baseline"], {}, run.development)
    ours, chance = (run.metric.score(run.test.y, m.predict(run.test)) for m in (model, nothing))
    assert not found.failures
    assert model.predict(run.test).predicted.shape == run.test.y.shape
    assert sign * (ours - chance) > 0.1 * chance


def test_params_leave_the_presets_grid_and_a_grid_replaces_it(make_table, study):
    entries = {"knn": {"params": {"p": 1}}, "near": {"preset": "knn", "grid": {"n_neighbors": [2]}}}
    found = study(make_table(), entries).algorithms
    assert set(found["knn"].settings[0]) == {"n_neighbors", "weights"}
    assert found["near"].settings == ({"n_neighbors": 2},)


def test_with_an_estimator_the_name_is_free(make_table, study):
    found = study(make_table(), {"logistic": {"estimator": "sklearn.svm.SVC"}}).algorithms
    assert (found["logistic"].params, found["logistic"].settings) == ({}, ({},))


def test_an_algorithm_does_not_depend_on_the_others(make_table, study):
    entry = {"grid": {"C": {"loguniform": [0.1, 10]}}}
    alone = study(make_table(), {"svm": entry}).algorithms["svm"]
    among = study(make_table(), {"knn": {}, "svm": entry}, inference={"level": 0.9})
    assert among.algorithms["svm"] == alone
    assert study(make_table(), {"svm": entry}, seed=2).algorithms["svm"].settings != alone.settings


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"forrest": {}}, "Did you mean 'forest'"),
        ({"lasso": {}}, "not for a binary task"),
        ({"baseline": {}}, "always runs"),
        ({"knn": {"grid": {"n_neighbours": [1]}}}, "Did you mean 'n_neighbors'"),
        ({"svm": {"grid": {"C": [1, -1]}}}, "`C` cannot be -1"),
        ({"forest": {"params": {"n_estimators": "many"}}}, "cannot be 'many'"),
        ({"svm": {"params": {"C": 1}, "grid": {"C": [2]}}}, "both"),
        ({"svm": {"params": {"class_weight": {"c7": 2}}}}, "unknown class 'c7'"),
        ({"svm": {"grid": {"C": {"uniform": [1, 2]}}, "search": "grid"}}, "no distribution"),
        ({"svm": {"grid": {"pca.n_components": [2]}}}, "Add pca to `steps`"),
        ({"svm": {"steps": ["pcb"]}}, "Did you mean 'pca'"),
        ({"svm": {"steps": {"select": {"K": 2}}}}, "Did you mean 'k'"),
        ({"svm": {"steps": {"pca": {"n_components": 99}}}}, "from 5 columns"),
        ({"a": {"estimator": "sklearn.svm.SVR"}}, "is no classifier"),
        ({"a": {"estimator": "sklearn.svm.SVCC"}}, "Did you mean 'SVC'"),
        ({"a": {"estimator": "SVC"}}, "module.Class"),
        ({"a": {"estimator": "sklearn.ensemble.VotingClassifier"}}, "cannot be built"),
    ],
)
def test_mistakes_are_named(make_table, study, entries, words):
    with pytest.raises(HeldoutError, match=words):
        study(make_table(), entries)


def test_all_mistakes_come_at_once(make_table, study):
    with pytest.raises(HeldoutError) as caught:
        study(make_table(), {"a": {}, "svm": {"params": {"c": 1}}}, decision={"costs": {"x": {}}})
    assert len(caught.value.causes) == 3


def test_holes_without_imputing_are_refused_only_where_they_fail(make_table, study):
    table = make_table()
    table.x[::7, 2] = np.nan
    assert not study(table, {"tree": {"preprocess": "none"}}).swept("tree").failures
    with pytest.raises(HeldoutError, match="'x2' has some"):
        study(table, {"svm": {"preprocess": "none"}})


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_penalty_works_whatever_the_version(make_table, study, task):
    entry = {"grid": {"penalty": ["l1", "l2"], "C": [0.001]}}
    run = study(make_table(task), {"logistic": entry})
    found = run.swept("logistic")
    models = [
        refit(run.algorithms["logistic"], c.params, run.development) for c in found.candidates
    ]
    assert [model.pipeline.estimators[0].coef_.any() for model in models] == [False, True]
    assert not found.failures


def test_an_estimator_from_a_file(make_table, study, tmp_path, monkeypatch):
    (tmp_path / "own_rule.py").write_text(
        "class Above:\n"
        "    def __init__(self, cut=0): self.cut = cut\n"
        "    def fit(self, x, y): pass\n"
        "    def predict(self, x): return x[:, 0] > self.cut\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    x = make_table().x
    entry = {"estimator": "own_rule.Above", "grid": {"cut": [0, 1, 2]}, "preprocess": "none"}
    found = study(make_table(y=(x[:, 0] > 1).astype(int)), {"a": entry}, "accuracy").swept("a")
    assert (found.best, found.candidates[1].score) == (1, 1)


@pytest.mark.parametrize(
    ("rows", "columns", "dropped"),
    [
        (300, 30, []),
        (600_000, 50, ["knn", "extra_trees"]),
        (300, 50_000, []),
    ],
)
def test_defaults_go_by_size(make_table, study, monkeypatch, rows, columns, dropped):
    table = make_table()
    shape = DataShape(rows, rows // 3, columns, table.schema.target, rows)
    monkeypatch.setattr(algorithms, "shape_of", lambda _: shape)
    run = study(table)
    assert list(run.left_out) == dropped
    assert {*run.algorithms, *dropped} == {*table.schema.target.kind.learners, "baseline"}
    assert all(f"{rows:,} rows" in reason for reason in run.left_out.values())


def test_c_and_alpha_are_each_others_inverse_whatever_the_version(make_table, study):
    run = study(make_table(), {"logistic": {}})
    models = [
        refit(run.algorithms["logistic"], p, run.development)
        for p in ({"C": 0.25}, {"alpha": 4}, {})
    ]
    first, second, default = (model.predict(run.test).scores for model in models)
    assert np.array_equal(first, second)
    assert not np.allclose(first, default)
