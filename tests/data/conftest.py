import numpy as np
import pandas as pd
import pytest

from heldout.config import parse_config
from heldout.data.collect import collect


@pytest.fixture
def patients():
    def draw(rows=60, seed=0):
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            {
                "id": [f"P{i:03}" for i in range(rows)],
                "seen": np.datetime64("2024-01-01") + rng.integers(0, 200, rows),
                "age": rng.integers(20, 80, rows),
                "dose": rng.normal(500, 900, rows).round(2),
                "town": rng.choice(["Zürich", "Lyon, FR", "None"], rows),
                "outcome": rng.choice(["relapse", "None"], rows),
            }
        )

    return draw


@pytest.fixture
def read():
    """The table of a frame or a file, whose target is `outcome` unless the settings differ."""

    def table(source, **data):
        data = {"target": "outcome"} | data
        if isinstance(source, pd.DataFrame):
            return collect(parse_config({"data": data}), source)
        return collect(parse_config({"data": data | {"path": str(source)}}))

    return table


@pytest.fixture
def assert_same():
    def compare(a, b):
        for name in ("x", "y", "row", "key"):
            np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
        assert [f.categories for f in a.schema.features] == [
            f.categories for f in b.schema.features
        ]

    return compare
