import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from heldout.data.table import Feature
from heldout.protocol.fitting.encoding import MAX_INDICATORS, fit_encoder


@pytest.mark.filterwarnings("ignore:Skipping features")
@pytest.mark.parametrize("seed", range(5))
def test_numbers_come_out_as_from_scikit_learn(make_table, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(size=(60, 6)) * 10.0 ** rng.integers(-6, 6, size=6)
    x[:40, 1], x[:40, 2] = 0.1, np.nan
    x[rng.random(x.shape) < 0.2] = np.nan
    table = make_table(rows=40, x=x[:40])
    theirs = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(table.x)
    ours = fit_encoder(table, "standard").transform(x)
    np.testing.assert_allclose(ours, theirs.transform(x), atol=1e-12)
    assert np.array_equal(fit_encoder(table, "none").transform(x), x, equal_nan=True)


@pytest.mark.parametrize("count", [1, 4, 49, 50, 51, 300])
def test_categories_come_out_as_from_scikit_learn(make_table, count):
    rng = np.random.default_rng(count)
    x = np.append(np.arange(count), rng.integers(count, size=400))[:, None] * 2.0
    x[-9:] = np.nan
    names = tuple(map(str, range(2 * count)))
    table = make_table(rows=len(x), x=x, features=(Feature("c", "category", names),))
    new = np.vstack([x, [[1], [2 * count]]])
    theirs = OneHotEncoder(max_categories=MAX_INDICATORS, handle_unknown="ignore").fit(x)
    assert np.array_equal(
        fit_encoder(table, "none").transform(new), theirs.transform(new).toarray()
    )
