import numpy as np
import pytest
from scipy import stats

from heldout.stats.association import AssociationTest
from heldout.stats.metrics import primary_metric


def test_with_two_classes_it_is_the_mann_whitney_test(make):
    evaluation, target = make(signals=[0.7])
    truth, model = evaluation.truth, evaluation.predictions["m0"]
    _, p = AssociationTest(primary_metric(None, target), truth, model, target).permutation_test()
    groups = model.scores[truth == 1], model.scores[truth == 0]
    expected = stats.mannwhitneyu(*groups, alternative="greater", use_continuity=False)
    assert p == pytest.approx(expected.pvalue)


def test_the_tail_is_that_of_real_permutations(make, kind):
    evaluation, target = make(kind, rows=40, signals=[0.4])
    truth, model = evaluation.truth, evaluation.predictions["m0"]
    metric = primary_metric("rmse" if target.task == "regression" else "auroc", target)
    if kind == "regression":
        truth, model = np.exp(truth), type(model)(np.exp(2 * model.predicted))
    found = AssociationTest(metric, truth, model, target)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(40), (20_000, 1)), axis=1)
    shuffled = np.einsum("kpi,ki->p", found.a[:, orders], found.b)
    z, p = found.permutation_test()
    assert z == pytest.approx(found.products.sum() / shuffled.std(), rel=0.03)
    assert p == pytest.approx(np.mean(shuffled >= found.products.sum()), rel=0.15, abs=0.002)
