"""Every algorithm's test scores, and the differences between them."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes

from heldout.display.blocks import Block, Chart, ChartData, Listing, Tag, Text
from heldout.display.plots import forest
from heldout.display.words import beside, capital
from heldout.report.facts import Facts
from heldout.stats import numbers
from heldout.stats.estimates import Claim, Comparison, Interval
from heldout.stats.numbers import MISSING
from heldout.stats.predictions import BASELINE

ALGORITHMS_ABREAST = 4


def blocks(facts: Facts) -> list[Block]:
    pairs = [pair for pair in facts.pairs if pair[0].a == facts.chosen]
    others = [pair for pair in facts.pairs if pair[0].a != facts.chosen]
    shown: list[Block] = [_score_chart(facts)]
    if pairs:
        shown.append(_difference_chart(facts, [comparison for comparison, _ in pairs]))
    shown.append(main_listing(facts))
    if pairs:
        shown.append(_differences(facts, pairs, f"Paired differences from {facts.chosen}"))
    if others:
        shown.append(_differences(facts, others, "Differences between the others", folded=True))
    shown += _tests(facts) + _all_metrics(facts)
    if facts.nested:
        text = (
            "Each score here is one algorithm’s mean over the outer folds, tuned anew in each. The "
            "verdict’s score also allows for choosing among them, and is the one to report."
        )
        shown.insert(0, Text(text))
    return shown


def main_records(facts: Facts) -> list[dict[str, Any]]:
    """The main table in full precision."""
    records = []
    for name, score in facts.scores.items():
        best, claim = facts.best(name), facts.outcome.verdicts.beats_baseline.get(name)
        records.append(
            {"algorithm": name, "chosen": name == facts.chosen, "metric": facts.metric.name}
            | {"setting": facts.setting(name), "selection_score": best.score if best else None}
            | {"test_score": score.value, "low": score.low, "high": score.high}
            | {"beats_baseline": claim and claim.significant}
            | {"p_adjusted": claim and claim.p_adjusted}
        )
    return records


def main_listing(facts: Facts) -> Listing:
    rows: list[list[str | Tag]] = []
    for name, score in facts.scores.items():
        best, claim = facts.best(name), facts.outcome.verdicts.beats_baseline.get(name)
        varies = numbers.decimals_for(score) is not None
        decimals = numbers.decimals_for(score if varies else facts.outcome.estimates.headline)
        test = numbers.interval(score) if varies else beside(score.value, decimals)
        beats: list[str | Tag] = [MISSING, MISSING]
        if claim and name != BASELINE and score.value is not None:
            beats = [
                Tag("yes" if claim.significant else "no evidence"),
                numbers.p_value(claim.p_adjusted),
            ]
        selection = beside(best.score if best else None, decimals)
        rows.append([facts.tag(name), test, *beats, selection, facts.setting(name) or MISSING])
    for name in facts.outcome.selection.sweeps:
        if name not in facts.scores:
            rows.append([facts.tag(name), "failed to fit", *[MISSING] * 4])
    header = ["Algorithm", f"Test ({facts.level} interval)", "Beats baseline", _p_heading(facts)]
    note = (
        f"{capital(_direction(facts))}. “Selection” is the score {facts.chosen_on}, which is "
        f"optimistic because it made the choice. {facts.outcome.verdicts.family}"
    )
    if facts.nested:
        note += " “Setting” and “Selection” are those of the final fit, on all rows."
    for name, score in facts.scores.items():
        note += f" For {name}, {score.reason}." if score.reason else ""
    title = f"{capital(facts.metric.label)} on {facts.sample}"
    return Listing(title, [*header, "Selection", "Setting"], rows, note)


def _direction(facts: Facts) -> str:
    return f"{'higher' if facts.metric.higher_is_better else 'lower'} is better"


def _p_heading(facts: Facts) -> str:
    return "p" if facts.outcome.config.inference.correction == "none" else "Corrected p"


def _score_chart(facts: Facts) -> Chart:
    def plot(ax: Axes) -> ChartData:
        rows = [(str(facts.tag(name)), s, facts.colours[name]) for name, s in facts.scores.items()]
        baseline = facts.scores[BASELINE].value if BASELINE in facts.scores else None
        return forest(rows, f"{capital(facts.metric.label)} ({_direction(facts)})", baseline, ax)

    caption = (
        f"With {facts.level} intervals, each for one algorithm. The dashed line is the baseline."
    )
    return Chart("scores", "Test scores", caption, plot)


def _difference_chart(facts: Facts, comparisons: list[Comparison]) -> Chart:
    gaps = {comparison.b: comparison.difference for comparison in comparisons}
    rows = [(name, gaps[name], facts.colours[name]) for name in facts.scores if name in gaps]
    side = "right" if facts.metric.higher_is_better else "left"
    caption = (
        f"Paired on the same rows, with uncorrected {facts.level} intervals. To the {side} of the "
        f"dashed line, {facts.chosen} is the better."
    )
    label = f"{capital(facts.metric.label)}: chosen minus rival"
    return Chart("differences", "Differences", caption, partial(forest, rows, label, 0))


def _differences(
    facts: Facts, pairs: list[tuple[Comparison, Claim]], title: str, folded: bool = False
) -> Listing:
    sides = {"greater": "first not shown better", "less": "first not shown worse"}
    undecided = sides.get(facts.outcome.config.inference.alternative, "cannot tell apart")
    rows = []
    for comparison, claim in pairs:
        winner = facts.winner(comparison, claim)
        rows.append(
            [
                f"{comparison.a} − {comparison.b}",
                numbers.interval(comparison.difference),
                numbers.p_value(claim.p_adjusted),
                f"{winner} is better" if winner else undecided,
                MISSING if winner else numbers.rough(facts.detectable(comparison)),
            ]
        )
    header = ["Pair", f"Difference ({facts.level} interval)", _p_heading(facts), "Verdict"]
    note = (
        "Intervals are not corrected, so one can exclude zero for a pair that cannot be told "
        "apart. “Detectable” is the difference that one uncorrected test would find with 80% power."
    )
    return Listing(title, [*header, "Detectable"], rows, "" if folded else note, folded)


def _tests(facts: Facts) -> list[Block]:
    estimates = facts.outcome.estimates
    rows: list[list[str | Tag]] = []
    for name in facts.scores:
        primary = [estimates.against_chance[name]] if name in estimates.against_chance else []
        for test in dict.fromkeys([*primary, *estimates.classical_tests.get(name, ())]):
            figures = [numbers.number(test.statistic, 2), numbers.p_value(test.p)]
            rows.append([facts.tag(name), test.method, *figures])
    for pair, _ in facts.pairs:
        for test in (pair.test, *pair.classical_tests) if facts.chosen == pair.a else ():
            figures = [numbers.number(test.statistic, 2), numbers.p_value(test.p)]
            rows.append([f"{pair.a} − {pair.b}", test.method, *figures])
    header = ["Algorithm or pair", "Test", "Statistic", "p"]
    note = "Verdicts rest on the first test of each; the classical ones are for reference."
    return [Listing("Every test, uncorrected", header, rows, note, folded=True)] if rows else []


def _all_metrics(facts: Facts) -> list[Block]:
    scores, names = facts.outcome.estimates.scores, list(facts.scores)
    listings: list[Block] = []
    for start in range(0, len(names), ALGORITHMS_ABREAST):
        some = names[start : start + ALGORITHMS_ABREAST]
        rows: list[list[str]] = []
        reasons: dict[str, None] = {}
        for metric in scores[some[0]]:
            cells = [scores[name].get(metric, Interval(None, None, None)) for name in some]
            rows.append([capital(facts.labels.get(metric, metric)), *map(numbers.interval, cells)])
            for name, cell in zip(some, cells, strict=True):
                if cell.value is None and cell.reason:
                    reasons[f"Dashes for {name}: {cell.reason.rstrip('.')}."] = None
        title = f"All metrics of {numbers.listed(some)}"
        listings.append(Listing(title, ["Metric", *some], rows, " ".join(reasons), folded=True))
    return listings
