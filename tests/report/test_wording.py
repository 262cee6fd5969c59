from dataclasses import replace

import pytest

from heldout.report.wording import verdict
from heldout.stats import numbers
from heldout.stats.estimates import Claim, Interval
from heldout.stats.significance import UNTESTED
from heldout.stats.verdicts import conclude


def said(outcome, **changes):
    return " ".join(verdict(replace(outcome, **changes)))


def test_names_the_model_its_score_and_the_sample(reports):
    outcome = reports("binary").outcome
    text, headline = said(outcome), outcome.estimates.headline
    assert f"The chosen model is {outcome.selection.chosen}," in text
    assert f"AUROC is {numbers.value(headline)} (95% interval {numbers.bounds(headline)})" in text
    assert "48 test rows from 24 groups" in text
    assert "It beats the baseline" in text
    assert "this fitted model on new groups" in text
    assert "first look" in text


def test_noise_is_no_finding(reports):
    assert "has not been shown to beat the baseline" in said(reports("noise").outcome)


def test_nested_headline_is_about_the_choosing(reports):
    outcome = reports("nested").outcome
    assert f"each fold, the AUROC is {numbers.value(outcome.estimates.headline)}" in said(outcome)
    assert "this way of choosing" in said(outcome) and "240 rows from 120 groups" in said(outcome)


@pytest.mark.parametrize(
    ("metric", "gap", "significant", "expected"),
    [
        ("auroc", 0.1, True, "does better than"),
        ("auroc", -0.1, True, "does worse than"),
        ("brier", 0.1, True, "does worse than"),
        ("brier", -0.1, True, "does better than"),
        ("auroc", 0.1, False, "cannot be told apart from"),
    ],
)
def test_rivals_by_the_metrics_direction(reports, metric, gap, significant, expected):
    outcome = reports("binary").outcome
    pair = outcome.estimates.comparisons[0]
    pair = replace(pair, difference=Interval(gap, -1, 1), detectable=0.123)
    text = said(
        outcome,
        estimates=replace(outcome.estimates, metric=metric, comparisons=(pair,)),
        verdicts=replace(outcome.verdicts, comparisons=(Claim(0.5, significant),)),
    )
    assert f"It {expected} {pair.b}." in text
    assert ("of about 0.12 (80% power" in text) != significant


@pytest.mark.parametrize(
    ("corrected", "expected"), [(True, "multiplied by 3"), (False, "not corrected")]
)
def test_looks_and_their_correction(reports, corrected, expected):
    outcome = reports("binary").outcome
    inference = outcome.config.inference.model_copy(update={"correct_for_looks": corrected})
    target = outcome.development.table.schema.target
    text = said(
        outcome,
        config=outcome.config.model_copy(update={"inference": inference}),
        verdicts=conclude(outcome.estimates, outcome.selection.chosen, target, inference, 3),
    )
    assert "3 looks" in text and expected in text and "only new data remove the bias" in text


def test_an_undefined_score_gives_its_reason(reports):
    outcome = reports("binary").outcome
    headline = Interval(None, None, None, reason="the test rows lack a class")
    text = said(outcome, estimates=replace(outcome.estimates, headline=headline))
    assert "AUROC is undefined (the test rows lack a class)" in text


def test_no_impossible_difference_is_called_detectable(reports):
    outcome = reports("binary").outcome
    pairs = tuple(replace(pair, detectable=2.1) for pair in outcome.estimates.comparisons)
    text = said(
        outcome,
        estimates=replace(outcome.estimates, comparisons=pairs),
        verdicts=replace(outcome.verdicts, comparisons=(Claim(1, False),) * len(pairs)),
    )
    assert "too small to have detected" in text and "80% power" not in text


@pytest.mark.parametrize("low", [0.49, 0.51])
def test_says_when_the_interval_reaches_the_baseline(reports, low):
    outcome = reports("binary").outcome
    text = said(outcome, estimates=replace(outcome.estimates, headline=Interval(0.7, low, 0.9)))
    assert ("interval reaches that score" in text) == (low < 0.5)


def test_no_p_value_is_given_where_there_was_no_test(reports):
    outcome = reports("noise").outcome
    estimates = replace(outcome.estimates, headline_test=UNTESTED)
    sentence = verdict(replace(outcome, estimates=estimates))[1]
    assert "no test against the baseline" in sentence
    assert "(p " not in sentence
