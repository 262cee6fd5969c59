"""The verdict in plain sentences, for the page and for the terminal."""

from heldout.display.words import beside
from heldout.protocol.outcome import Outcome
from heldout.report.facts import Facts
from heldout.stats import numbers
from heldout.stats.estimates import Interval
from heldout.stats.numbers import listed
from heldout.stats.predictions import BASELINE

UNDECIDED = {
    "two-sided": "cannot be told apart from",
    "greater": "has not been shown to do better than",
    "less": "has not been shown to do worse than",
}


def verdict(outcome: Outcome) -> list[str]:
    facts = Facts(outcome)
    parts = (
        _score,
        accepted,
        explored,
        _baseline,
        _rivals,
        _simplest,
        _scope,
        _best_on_test,
        _looks,
    )
    return [sentence for part in parts if (sentence := part(facts))]


def with_interval(estimate: Interval, kind: str) -> str:
    """Such as "0.91 (95% interval 0.84 to 0.95)", or why there is none."""
    reason = (estimate.reason or "too few test rows").rstrip(".")
    if estimate.value is None:
        return f"undefined ({reason})"
    if estimate.low is None and estimate.high is None:
        return f"{numbers.value(estimate)} (no interval: {reason})"
    return f"{numbers.value(estimate)} ({kind} interval {numbers.bounds(estimate)})"


def _score(facts: Facts) -> str:
    outcome, label = facts.outcome, facts.label
    score = with_interval(outcome.estimates.headline, facts.level)
    rivals = len(outcome.selection.sweeps.keys() - {BASELINE})
    among = f"picked from {rivals} algorithms {facts.chosen_on}"
    among = among if rivals > 1 else "the only algorithm tried"
    if outcome.selection.sweeps[facts.chosen].is_ensemble:
        among = f"a weighted average ({facts.setting(facts.chosen)}), {among}"
    if not facts.nested:
        return (
            f"The chosen model is {facts.chosen}, {among}. "
            f"On {facts.sample}, its {label} is {score}."
        )
    wins = sum(each.chosen == facts.chosen for each in outcome.evaluations)
    steady = f"; it was also the pick in {wins} of {len(outcome.evaluations)} outer folds"
    return (
        f"The chosen model is {facts.chosen}, {among}{steady if rivals > 1 else ''}. "
        f"In nested cross-validation on {facts.sample}, "
        f"choosing anew in each fold, the {label} is {score}."
    )


def accepted(facts: Facts) -> str:
    """The checks that would have stopped the study, had the config not accepted them."""
    return " ".join(
        f"The check {check.code} failed and was accepted, so the score holds only if that was "
        f"right. {check.message}"
        for check in facts.checks
        if check.status == "accepted"
    )


def explored(facts: Facts) -> str:
    if not (rows := facts.outcome.test_explored):
        return ""
    return (
        f"Of the {facts.test_rows:,} test rows, {rows:,} served earlier as train or holdout rows "
        "of this study. They may have guided its choices, so the score may be optimistic."
    )


def _baseline(facts: Facts) -> str:
    outcome = facts.outcome
    claim, score = outcome.verdicts.headline, facts.scores.get(BASELINE)
    baseline = "the baseline, which ignores the features"
    if score and score.value is not None:
        decimals = numbers.decimals_for(score) or numbers.decimals_for(outcome.estimates.headline)
        baseline += f" and scores {beside(score.value, decimals)}"
    if outcome.estimates.headline_test.method == "untested":
        return f"These test rows allow no test against {baseline}."
    p = numbers.p_clause(claim.p_adjusted)
    if outcome.verdicts.looks > 1 and outcome.config.inference.correct_for_looks:
        p += f" after correcting for {outcome.verdicts.looks} looks"
    it = "The model" if accepted(facts) or explored(facts) else "It"
    if not claim.significant:
        return f"{it} has not been shown to beat {baseline} ({p})."
    low, high = outcome.estimates.headline.low, outcome.estimates.headline.high
    chance = score.value if score else None
    if low is not None and high is not None and chance is not None and low <= chance <= high:
        return f"{it} beats {baseline} ({p}), though the more cautious interval reaches that score."
    return f"{it} beats {baseline} ({p})."


def _rivals(facts: Facts) -> str:
    worse: list[str] = []
    better: list[str] = []
    tied, gaps, hopeless = [], [], False
    for comparison, claim in facts.pairs:
        if comparison.a != facts.chosen:
            continue
        rival, winner = comparison.b, facts.winner(comparison, claim)
        if winner:
            (better if winner == rival else worse).append(rival)
        else:
            tied.append(rival)
            gaps += [gap] if (gap := facts.detectable(comparison)) else []
            hopeless |= bool(comparison.detectable and not gap)
    # When nested, "it" has so far meant the choosing, but the pairs are of single algorithms.
    it = f"The algorithm {facts.chosen}" if facts.nested else "It"
    sentences = [f"{it} does worse than {listed(better)}."] * bool(better)
    sentences += [f"{it} does better than {listed(worse)}."] * bool(worse)
    if tied:
        undecided = UNDECIDED[facts.outcome.config.inference.alternative]
        sentences.append(f"{it} {undecided} {listed(tied, last='or')}.")
    if gaps:
        ends = (numbers.rough(min(gaps)), numbers.rough(max(gaps)))
        sentences.append(
            "That does not make them equal: this study could have detected a difference in "
            f"{facts.label} of about {' to '.join(dict.fromkeys(ends))} "
            "(80% power, before correction)."
        )
    elif hopeless:
        sentences.append("This study is too small to have detected any difference.")
    return " ".join(sentences)


def _simplest(facts: Facts) -> str:
    simplest, sweeps = facts.outcome.simplest, facts.outcome.selection.sweeps
    if simplest == facts.chosen or not any(sweep.is_ensemble for sweep in sweeps.values()):
        return ""
    return f"The simplest model that cannot be told from the best is {simplest}."


def _best_on_test(facts: Facts) -> str:
    best, estimates = facts.outcome.verdicts.best_on_test, facts.outcome.estimates
    if best not in estimates.simultaneous or best == facts.chosen:
        return ""
    if (
        facts.chosen in facts.scores
        and facts.scores[best].value == facts.scores[facts.chosen].value
    ):
        return ""
    score = with_interval(estimates.simultaneous[best], f"simultaneous {facts.level}")
    return (
        f"The best test score belongs to {best}: {score}. The best of several scores is "
        "optimistic, so it is not the one to report."
    )


def _scope(facts: Facts) -> str:
    units = facts.outcome.development.table.units
    data = "new groups" if units.kind == "group" else "new rows"
    data += " like these" if units.time is None else " like those of the test period"
    if facts.nested:
        return (
            "The interval is about this way of choosing and fitting a model, on "
            f"{data}. The final model was fitted on all rows and has no test of its own."
        )
    final = " For predicting, the model was then fitted again on all rows; that one has no test."
    return (
        f"The interval is about this fitted model on {data}. It does not cover fitting the "
        "model anew, or data from another source."
    ) + final * facts.outcome.config.refits_finally


def _looks(facts: Facts) -> str:
    looks = facts.outcome.verdicts.looks
    if looks <= 1:
        return "" if explored(facts) else "This is the first look at test rows of these data."
    correction = "p-values are not corrected for that"
    if facts.outcome.config.inference.correct_for_looks:
        correction = f"every p-value is multiplied by {looks} to allow for them"
    return (
        f"There have been {looks} looks at test rows of these data, and {correction}. Scores and "
        "intervals are not adjusted, and only new data remove the bias of reuse."
    )
