"""No number is rounded away by the scale of another."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.display.words import beside
from heldout.report.facts import Facts
from heldout.report.sections import characteristics, diagnostics, scores
from heldout.report.wording import verdict
from heldout.stats.estimates import Interval


def numbers_in(text):
    text = text.replace("−", "-").replace(",", "")
    return [float(number) for number in re.findall(r"-?[\d.]+(?:e[-+]\d+)?", text)]


def test_quartiles_are_those_of_pandas_whatever_the_skew_and_the_other_parts():
    rng = np.random.default_rng(0)
    part = np.repeat(["train", "test"], [150, 50])
    frame = pd.DataFrame(
        {
            "skewed": np.where(rng.random(200) < 0.6, 2.6, rng.uniform(5e3, 9e3, 200)),
            "heavy": np.exp(rng.normal(0, 9, 200)),
            "shifted": rng.random(200) * np.where(part == "test", 1e-3, 1e4),
            "narrow": 101325 + rng.normal(0, 0.01, 200),
            "negative": -np.exp(rng.normal(0, 5, 200)),
        }
    )
    config = {"data": {"target": "y", "split": "part"}, "algorithms": {"linear": {}}}
    outcome = heldout.compare(frame.assign(part=part, y=rng.random(200)), config).outcome
    (listing,) = characteristics.listings(Facts(outcome))
    printed = {row[0]: numbers_in(row[-1]) for row in listing.rows}
    assert printed["skewed"][:2] == [2.6, 2.6]
    for name, column in frame[part == "test"].items():
        median, q1, q3 = expected = column.quantile([0.5, 0.25, 0.75]).tolist()
        assert printed[name] == pytest.approx(expected, rel=0.005)
        assert printed[name] == pytest.approx([median, q1, q3], abs=0.05 * (q3 - q1))


def test_a_wide_interval_does_not_round_away_the_scores_beside_it(reports):
    outcome = reports("series").outcome
    estimates, sweep = outcome.estimates, outcome.selection.sweeps["ridge"]
    wide, metric = Interval(3000, 1000, 9000), estimates.metric
    given = {"ridge": {metric: wide}, "baseline": {metric: Interval(2.6, 2.6, 2.6)}}
    sweep = replace(sweep, candidates=(replace(sweep.candidates[0], score=1.4),))
    outcome = replace(
        outcome,
        estimates=replace(estimates, headline=wide, scores=given, by_class={}),
        selection=replace(outcome.selection, sweeps=outcome.selection.sweeps | {"ridge": sweep}),
    )
    ridge, baseline = scores.main_listing(Facts(outcome)).rows
    assert (ridge[4], baseline[1]) == ("1.4", "2.6")
    assert diagnostics.blocks(Facts(outcome))[-1].rows[0][2] == "2.6"
    assert "and scores 2.6 " in " ".join(verdict(outcome))


@pytest.mark.parametrize(
    ("value", "decimals", "expected"),
    [(0.8765, 2, "0.88"), (0.004, 2, "0.0040"), (-2.6, -2, "−2.6"), (1e-17, 2, "0.00")],
)
def test_a_number_shares_its_neighbours_decimals_unless_they_would_falsify_it(
    value, decimals, expected
):
    assert beside(value, decimals) == expected
