from functools import partial

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from heldout.errors import HeldoutError
from heldout.stats.metrics import metrics_for, primary_metric
from heldout.stats.predictions import BASELINE, Predictions, Target

BINARY, NUMERIC = Target("binary", ("y",), ("0", "1")), Target("regression", ("y",))


def slope(y, p):
    model = LogisticRegression(C=np.inf, tol=1e-10, solver="newton-cholesky")
    return model.fit(special.logit(p)[:, None], y).coef_[0, 0]


def two_classes(y, d, p):
    specificity, both = sk.recall_score(y, d, pos_label=0), np.c_[1 - p, p]
    return {
        "accuracy": sk.accuracy_score(y, d),
        "zero_one_loss": sk.zero_one_loss(y, d),
        "balanced_accuracy": sk.balanced_accuracy_score(y, d),
        "precision": sk.precision_score(y, d),
        "recall": sk.recall_score(y, d),
        "specificity": specificity,
        "false_positive_rate": 1 - specificity,
        "false_discovery_rate": 1 - sk.precision_score(y, d),
        "f1": sk.f1_score(y, d),
        "mcc": sk.matthews_corrcoef(y, d),
        "auroc": sk.roc_auc_score(y, p),
        "auprc": sk.average_precision_score(y, p),
        "log_loss": sk.log_loss(y, p),
        "kl_divergence": stats.entropy(np.eye(2)[y], both, axis=1).mean(),
        "hinge": sk.hinge_loss(y, special.logit(p)),
        "brier": sk.brier_score_loss(y, p),
        "drawn_accuracy": (np.eye(2)[y] * both).sum(axis=1).mean(),
        "calibration_slope": slope(y, p),
    }


def numbers(y, d):
    return {
        "mse": sk.mean_squared_error(y, d),
        "rmse": sk.root_mean_squared_error(y, d),
        "mae": sk.mean_absolute_error(y, d),
        "huber": special.huber(1, y - d).mean(),
        "r2": sk.r2_score(y, d),
        "pearson": stats.pearsonr(y, d).statistic,
        "spearman": stats.spearmanr(y, d).statistic,
    }


def averaged(reference, *tables):
    parts = [reference(*columns) for columns in zip(*(t.T for t in tables), strict=True)]
    return {name: np.mean([part[name] for part in parts]) for name in parts[0]}


def expected(kind, y, d, p):
    if kind in ("binary", "regression"):
        return two_classes(y, d, p) if kind == "binary" else numbers(y, d)
    if kind == "multi-output":
        return averaged(numbers, y, d) | {"rmse": sk.root_mean_squared_error(y, d)}
    whole = {"accuracy": sk.accuracy_score(y, d), "zero_one_loss": sk.zero_one_loss(y, d)}
    whole["f1"] = sk.f1_score(y, d, average="macro")
    whole["auroc"] = sk.roc_auc_score(y, p, multi_class="ovr")
    if kind == "multilabel":
        return averaged(two_classes, y, d, p) | whole
    indicator = np.eye(4, dtype=int)
    whole |= {
        "balanced_accuracy": sk.balanced_accuracy_score(y, d),
        "mcc": sk.matthews_corrcoef(y, d),
        "log_loss": sk.log_loss(y, p),
        "kl_divergence": stats.entropy(indicator[y], p, axis=1).mean(),
        "hinge": sk.hinge_loss(y, np.log(p)),
        "brier": sk.brier_score_loss(y, p),
        "drawn_accuracy": (indicator[y] * p).sum(axis=1).mean(),
    }
    return averaged(two_classes, indicator[y], indicator[d], p) | whole


def scores(target, truth, predictions):
    return {metric.name: metric.score(truth, predictions) for metric in metrics_for(target)}


@pytest.mark.parametrize("seed", range(2))
def test_every_metric_equals_scikit_learn_or_scipy(make, kind, seed):
    evaluation, target = make(kind, seed=seed)
    truth, model = evaluation.truth, evaluation.predictions["m1"]
    reference = expected(kind, truth, model.predicted, model.scores)
    assert scores(target, truth, model) == pytest.approx(reference, abs=1e-7)


def test_weights_act_as_repeated_rows_and_changes_are_the_jackknife(make, kind):
    evaluation, target = make(kind, rows=60)
    truth, model = evaluation.truth, evaluation.predictions["m1"]
    times = np.random.default_rng(1).poisson(1, 60)
    rows = np.repeat(np.arange(60), times)
    repeated = Predictions(
        model.predicted[rows], None if model.scores is None else model.scores[rows], True
    )
    for metric in metrics_for(target):
        first = next(metric.statistics(truth, model))
        copied = next(metric.statistics(truth[rows], repeated))
        assert first.at(times[None] * 1.0)[0] == pytest.approx(copied.value), metric.name
        jackknife = first.value - first.at(1 - np.eye(60))
        first_order = metric.name in ("rmse", "spearman", "calibration_slope")
        slack = (0.15 if first_order else 1e-9) * np.abs(jackknife).max()
        assert first.changes() == pytest.approx(jackknife, abs=slack), metric.name


@pytest.mark.parametrize(
    ("truth", "p", "summed", "errors"),
    [
        ([1, 0, 0], [0.9, 0.2, 0.4], 0.84, 0),
        ([1, 1, 0], [0.6, 0.4, 0.1], 1.53, 1),
        ([1, 0, 1], [0.1, 0.7, 0.3], 4.71, 3),
    ],
)
def test_reference_cross_entropies(truth, p, summed, errors):
    p = np.array(p)
    found = scores(BINARY, np.array(truth), Predictions((p > 0.5) * 1, p, True))
    assert 3 * found["log_loss"] == pytest.approx(summed, abs=0.005)
    assert 3 * found["zero_one_loss"] == pytest.approx(errors)


@pytest.mark.parametrize(
    ("truth", "predicted", "mse", "mae"),
    [
        ([3.2, 1.2, 0.3], [3.1, 1.3, 0.4], 0.01, 0.1),
        ([2.1, 0.1, -5.1], [2, -0.1, 1.2], 13.25, 2.2),
        ([-0.1, 3.1, 0.5], [0.1, 3.3, -0.5], 0.36, 0.47),
    ],
)
def test_reference_errors(truth, predicted, mse, mae):
    found = scores(NUMERIC, np.array(truth), Predictions(np.array(predicted)))
    assert (found["mse"], found["mae"]) == pytest.approx((mse, mae), abs=0.005)


def test_decision_scores_rank_but_have_no_log_loss():
    truth, margins = np.array([0, 1, 1, 0]), np.array([-2, 0.5, -0.2, 0.1])
    model = Predictions((margins > 0) * 1, margins)
    found = scores(BINARY, truth, model)
    assert found["hinge"] == pytest.approx(sk.hinge_loss(truth, margins))
    assert found["auroc"] == 0.75
    assert np.isnan(found["log_loss"])
    assert "no probabilities" in primary_metric("log_loss", BINARY).unavailable(model)


def test_a_class_that_is_never_predicted_lowers_the_mean_precision(make):
    evaluation, target = make("multiclass")
    truth, model = evaluation.truth, evaluation.predictions[BASELINE]
    reference = partial(sk.precision_score, average="macro", zero_division=0)
    assert scores(target, truth, model)["precision"] == reference(truth, model.predicted)


@pytest.mark.parametrize("constant", [0.1, 1e9 + 0.1])
def test_constant_predictions_have_no_correlation(constant):
    found = scores(NUMERIC, np.arange(7.0), Predictions(np.full(7, constant)))
    assert np.isnan([found["pearson"], found["spearman"]]).all()


def test_a_large_offset_costs_no_digits(make):
    evaluation, target = make("regression")
    truth, model = evaluation.truth, evaluation.predictions["m0"]
    moved = scores(target, truth + 1e8, Predictions(model.predicted + 1e8))
    assert moved == pytest.approx(scores(target, truth, model), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "message"),
    [("aurco", "Did you mean 'auroc'"), ("rmse", "not a metric"), ("calibration_slope", "ideal")],
)
def test_an_unfit_primary_metric_is_refused(name, message):
    with pytest.raises(HeldoutError, match=message):
        primary_metric(name, BINARY)
