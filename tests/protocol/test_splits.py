from itertools import combinations

import numpy as np
import pytest

from heldout.config import parse_config
from heldout.data.table import EXCLUDED, HOLDOUT, TEST, TRAIN, Feature, Schema, Table
from heldout.errors import HeldoutError
from heldout.protocol.partition import partition
from heldout.protocol.splits import divide, folds
from heldout.stats.predictions import Target
from heldout.stats.units import Units


def table_of(y, group=None, time=None, part=None, classes=3, seed=0):
    rng, n = np.random.default_rng(seed), len(y)
    key = rng.integers(2**63, size=n).astype(np.uint64)
    ids = (
        key if group is None else rng.integers(2**63, size=max(group) + 1).astype(np.uint64)[group]
    )
    units = Units("row" if group is None else "group", ids, time)
    target = Target("multiclass", ("y",), tuple("abcdefghijklmnopqrst"[:classes]))
    x = rng.normal(size=(n, 1))
    return Table(Schema(target, (Feature("x"),)), x, y, np.arange(1, n + 1), key, units, part)


def random_table(seed, grouped, timed):
    rng = np.random.default_rng(seed)
    n = rng.integers(200, 500)
    group = rng.integers(rng.integers(30, 80), size=n) if grouped else None
    time = rng.integers(rng.integers(30, 300), size=n).astype(float) if timed else None
    if grouped and timed:
        time = time / 10 + group
    return table_of(rng.choice(3, n, p=[0.6, 0.3, 0.1]), group, time, seed=seed)


def config_of(**sections):
    return parse_config({"data": {}} | sections)


def assert_apart(earlier, later):
    assert len(earlier) and len(later)
    assert not set(earlier.row) & set(later.row)
    assert not set(earlier.units.ids) & set(later.units.ids)
    if earlier.units.time is not None:
        assert earlier.units.time.max() < later.units.time.min()


@pytest.mark.parametrize("method", ["holdout", "cv", "nested"])
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_parts_and_folds_keep_groups_whole_and_time_forward(grouped, timed, method):
    for seed in range(15):
        table = random_table(seed, grouped, timed)
        config = config_of(seed=seed, selection={"method": method, "folds": 3, "repeats": 2})
        for parts in partition(table, config):
            known = parts.development.table
            if len(parts.test):
                assert_apart(known, parts.test)
            for split in parts.development.splits:
                assert_apart(known.take(split.fit), known.take(split.score))
            excluded = table.row[parts.assignment.part == EXCLUDED]
            assert sorted([*known.row, *parts.test.row, *excluded]) == list(table.row)
            assert not len(excluded) or (timed and (grouped or method == "nested"))


@pytest.mark.parametrize("grouped", [False, True])
def test_each_row_is_scored_in_one_fold(grouped):
    for seed in range(15):
        table = random_table(seed, grouped, timed=False)
        scored = np.concatenate([split.score for split in folds(table, 5, seed)])
        assert sorted(scored) == list(range(len(table)))


def test_each_class_is_within_one_row_of_its_share():
    for seed in range(30):
        table = random_table(seed, grouped=False, timed=False)
        part = divide(table, [0.6, 0.2, 0.2], seed)
        for k in range(3):
            ideal = (table.y == k).sum() * np.array([0.6, 0.2, 0.2])
            assert np.abs(np.bincount(part[table.y == k]) - ideal).max() <= 1


def test_every_row_is_equally_likely_to_be_tested():
    table = table_of(np.arange(30) % 3)
    share = np.mean([divide(table, [0.8, 0.2], seed) for seed in range(2000)], axis=0)
    assert np.abs(share - 0.2).max() < 4 * np.sqrt(0.2 * 0.8 / 2000)


def test_a_class_of_three_groups_reaches_every_part():
    group = np.repeat(np.arange(60), 4)
    table = table_of(group // 3, group, classes=20)
    part = divide(table, [0.6, 0.2, 0.2], 1)
    assert all(set(part[table.y == k]) == {0, 1, 2} for k in range(20))


@pytest.mark.parametrize(("grouped", "timed"), [(False, False), (True, False), (True, True)])
def test_row_order_does_not_decide_the_parts(grouped, timed):
    table = random_table(3, grouped, timed)
    order = np.random.default_rng(0).permutation(len(table))
    shares = [0.6, 0.2, 0.2]
    assert (divide(table, shares, 1)[order] == divide(table.take(order), shares, 1)).all()


def test_a_gap_separates_the_parts():
    table = table_of(np.arange(100) % 3, time=np.arange(100.0))
    part = divide(table, [0.6, 0.2, 0.2], 1, gap=5)
    for a, b in combinations(range(3), 2):
        assert table.units.time[part == b].min() - table.units.time[part == a].max() > 5
    assert np.bincount(part[part >= 0]).tolist() == [55, 15, 20]


@pytest.mark.parametrize("method", ["holdout", "nested"])
def test_a_small_class_is_named_with_its_count(method):
    config = config_of(selection={"method": method})
    with pytest.raises(HeldoutError, match="Class 'c' has 2 "):
        partition(table_of(np.array([0] * 20 + [1] * 20 + [2] * 2)), config)


def test_too_few_groups_for_the_folds_are_refused():
    with pytest.raises(HeldoutError, match="3 groups are too few"):
        folds(table_of(np.arange(30) % 3, np.arange(30) // 10), 5, 1)


def test_a_users_split_is_kept_and_the_holdout_drawn_from_its_train():
    given = np.where(np.arange(90) < 60, TRAIN, TEST)
    config = config_of(selection={"method": "holdout"})
    (parts,) = partition(table_of(np.arange(90) % 3, part=given), config)
    assert list(parts.test.row) == list(range(61, 91))
    assert (parts.assignment.part == HOLDOUT).sum() == 15


def test_a_users_split_may_not_cut_a_group():
    given = np.where(np.arange(90) < 61, TRAIN, TEST)
    with pytest.raises(HeldoutError, match="row 61 in both train and test"):
        partition(table_of(np.arange(90) % 3, np.arange(90) // 3, part=given), config_of())
