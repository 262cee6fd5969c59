import numpy as np
import pytest

from heldout.stats.units import Units


def groups(sizes):
    ids = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    return Units("group", ids.astype(np.uint64))


def test_a_resample_takes_groups_whole():
    units = groups([1, 2, 3, 4, 5, 6])
    times = np.bincount(units.resample(np.random.default_rng(0)), minlength=21)
    by_group = [set(times[units.ids == k]) for k in range(6)]
    assert all(len(found) == 1 for found in by_group)
    assert sum(found.pop() for found in by_group) == 6


@pytest.mark.parametrize("sizes", [[3] * 8 + [5] * 8, range(1, 17)])
def test_a_group_takes_its_targets_from_one_other(sizes):
    units = groups(list(sizes))
    rows = units.permute(np.random.default_rng(0))
    donors = [set(units.ids[rows][units.ids == k].tolist()) for k in range(16)]
    assert all(len(donor) == 1 for donor in donors)
    order = [donor.pop() for donor in donors]
    assert order != sorted(order) == list(range(16))


def test_groups_of_like_size_give_a_true_permutation():
    rows = groups([3] * 8 + [5] * 8).permute(np.random.default_rng(0))
    assert sorted(rows) == list(range(64))


def test_a_series_is_rotated():
    time = np.random.default_rng(0).permutation(50) * 1.0
    rows = Units("row", np.arange(50, dtype=np.uint64), time).permute(np.random.default_rng(1))
    (shift,) = set((time[rows] - time) % 50)
    assert shift


def test_blocks_are_runs_of_time_that_keep_equal_times_together():
    time = np.random.default_rng(0).permutation(np.repeat(np.arange(200.0), 2))
    blocks = Units("row", np.arange(400, dtype=np.uint64), time).index()
    assert (blocks == time // 20).all()
