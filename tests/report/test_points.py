import numpy as np

from heldout.report.points import scatter


def test_many_points_are_thinned_but_keep_their_shape_and_outliers():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200_000)
    y = x + rng.normal(size=len(x))
    x[1234], y[1234] = 3, -9
    across, up = scatter(x, y)
    assert len(across) < 1600
    assert (3, -9) in zip(across, up, strict=True)
    assert np.allclose(np.percentile(across, [25, 75]), np.percentile(x, [25, 75]), atol=0.25)


def test_points_keep_neither_their_order_nor_their_digits():
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    assert np.array_equal(scatter(x, y), scatter(x[::-1], y[::-1]))
    assert not np.isin(scatter(x, y)[0], x).any()
