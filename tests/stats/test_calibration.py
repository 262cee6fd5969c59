"""A slice of the calibration suite: the cells where the usual recipe fails, 100 studies each."""

import importlib
from pathlib import Path

import pytest
from scipy import stats

RUNS = 100
# A rate that is on target stays within these limits 999 times in 1,000.
LEAST_COVERAGE = stats.binom.ppf(0.001, RUNS, 0.93) / RUNS
MOST_FINDINGS = stats.binom.isf(0.001, RUNS, 0.05) / RUNS


@pytest.fixture
def suite(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    cells, trials, tables = (
        importlib.import_module(f"calibration.{name}") for name in ("cells", "trials", "tables")
    )

    def run(key):
        (cell,) = (cell for cell in cells.CELLS if cell.key == key)
        records = [r for k in range(RUNS // trials.BATCH) for r in trials.batch(cell, k)]
        assert cell.name in tables.render([(cell, records)])
        return tables.rates(records) if cell.asks == "coverage" else tables.found_rates(records)

    return run


@pytest.mark.parametrize("data", ["near-perfect", "grouped regression"])
def test_every_interval_covers_where_the_usual_recipe_does_not(suite, data):
    ours, usual, _ = zip(*suite(f"coverage {data} holdout 30").values(), strict=True)
    assert min(ours) >= LEAST_COVERAGE
    assert any(rate < LEAST_COVERAGE for rate in usual)


def test_a_drifting_series_gives_no_findings(suite):
    assert suite("findings noise, autocorrelated holdout 30")[0] <= MOST_FINDINGS


def test_a_real_effect_is_found(suite):
    assert suite("findings true AUROC 0.80 holdout 60")[0] >= 0.9
