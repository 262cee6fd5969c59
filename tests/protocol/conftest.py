from types import SimpleNamespace

import numpy as np
import pytest

from heldout.config import parse_config
from heldout.data.table import Feature, Schema, Table
from heldout.protocol.algorithms import resolve_algorithms
from heldout.protocol.partition import partition
from heldout.protocol.selection import rank
from heldout.protocol.sweep import sweep
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import Target
from heldout.stats.units import Units


def _make_table(task="binary", rows=120, columns=5, seed=0, *, groups=0, time=False, **given):
    """Noisy linear data. `task` may be "multioutput"; `x`, `y` and `features` replace the drawn."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    signal = x @ rng.normal(size=(columns, 3)) + rng.normal(size=(rows, 3))
    y = {
        "binary": (signal[:, 0] > 0).astype(int),
        "multiclass": signal.argmax(axis=1),
        "multilabel": (signal > 0).astype(int),
        "regression": signal[:, 0],
        "multioutput": signal,
    }[task]
    x, y = given.get("x", x * rng.uniform(0.5, 3, columns) + 1), given.get("y", y)
    rows, numeric = len(x), task in ("regression", "multioutput")
    classes = tuple(f"c{k}" for k in range(max(2, int(y.max()) + 1))) if not numeric else ()
    names = tuple(f"y{k}" for k in range(y.shape[1] if y.ndim > 1 else 1))
    target = Target("regression" if numeric else task, names, classes)
    features = given.get("features") or tuple(Feature(f"x{j}") for j in range(x.shape[1]))
    key = rng.integers(2**63, size=rows).astype(np.uint64)
    ids = key[np.arange(rows) % groups] if groups else key
    units = Units("group" if groups else "row", ids, np.arange(rows, dtype=float) if time else None)
    extra = given.get("extra", {})
    return Table(Schema(target, features), x, y, np.arange(rows) + 1, key, units, extra=extra)


def _study(table, algorithms=None, metric=None, method="holdout", **settings):
    selection = {"method": method, "metric": metric, "folds": 3} | settings.pop("selection", {})
    config = {"data": {"path": "t.csv", "target": "y"}, "algorithms": algorithms}
    config = parse_config(config | {"selection": selection} | settings)
    parts = partition(table, config)[0]
    development, scoring = parts.development, primary_metric(metric, table.schema.target)
    roster = resolve_algorithms(config, development)

    def swept(name):
        algorithm = roster.algorithms[name]
        return rank(algorithm, sweep(algorithm, development, scoring), scoring)

    return SimpleNamespace(
        development=development,
        train=development.table.take(development.refit),
        test=parts.test,
        metric=scoring,
        algorithms=roster.algorithms,
        left_out=roster.left_out,
        swept=swept,
    )


@pytest.fixture
def make_table():
    return _make_table


@pytest.fixture
def study():
    """A table and settings, partitioned and resolved; `.swept(name)` runs one sweep."""
    return _study
