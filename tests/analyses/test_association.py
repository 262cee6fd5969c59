import numpy as np
import pytest
from scipy import stats

from heldout.analyses.association import associate
from heldout.data.generators.sample import drifting
from heldout.data.table import Feature
from heldout.stats.units import Units


def p_values(x, y, clusters=None, kind="number", in_time=False):
    units = Units("group", np.arange(len(x)) if clusters is None else clusters, None)
    if in_time:
        units = Units("row", units.ids, np.arange(len(x), dtype=float))
    return associate(x, [Feature("", kind)] * x.shape[1], y[:, None].astype(float), units)


def test_it_is_spearmans_test_or_a_little_stricter():
    rng = np.random.default_rng(0)
    y = rng.normal(size=300)
    x = rng.normal(size=(300, 40)) + 0.1 * y[:, None]
    found, theirs = p_values(x, y), [stats.spearmanr(column, y) for column in x.T]
    assert found.correlation == pytest.approx([result.statistic for result in theirs])
    ratio = found.p / [result.pvalue for result in theirs]
    assert ratio.min() == pytest.approx(1)
    assert np.median(ratio) < 1.1


def test_rare_values_and_rare_cases_make_no_discoveries():
    rng = np.random.default_rng(0)
    x, y = (
        rng.exponential(size=(60, 20_000)) * (rng.random((60, 20_000)) < 0.06),
        np.arange(60) < 10,
    )
    assert p_values(x, y).p.min() > 0.05 / 20_000


def test_an_effect_within_subjects_is_found():
    rng = np.random.default_rng(0)
    subject, after = np.divmod(np.arange(60), 2)
    x = rng.normal(size=30)[subject] + after + 0.3 * rng.normal(size=60)
    assert p_values(x[:, None], after, subject).p[0] < 0.001


def test_categories_have_no_order_and_missing_values_are_left_out():
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=200).astype(float)
    y = (level == 1) + rng.normal(size=200)
    level[:20] = np.nan
    x = np.column_stack([level, np.full(200, np.nan), np.ones(200)])
    assert p_values(x, y, kind="category").p == pytest.approx([0, 1, 1], abs=1e-4)
    assert p_values(x, y).p[0] > 0.01


def test_short_drifting_series_keep_the_level():
    rng = np.random.default_rng(0)
    series = (drifting(rng.normal(size=(120, 51)), 0.9) for _ in range(60))
    p = np.array([p_values(s[:, 1:], s[:, 0], in_time=True).p for s in series])
    assert (p <= 0.05).mean() < 0.05 + 3 * np.sqrt(0.05 * 0.95 / p.size)
