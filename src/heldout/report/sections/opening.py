"""The top of the page: the title, the verdict, and the checks that failed."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from heldout.config import Config
from heldout.data.checks import Check
from heldout.display.words import capital
from heldout.report.data import ReportData
from heldout.report.facts import Facts
from heldout.report.wording import verdict
from heldout.stats import numbers
from heldout.stats.numbers import count


@dataclass(frozen=True)
class Opening:
    """Each highlight is a name, a value and a remark."""

    title: str
    subtitle: str
    highlights: tuple[tuple[str, str, str], ...] = ()
    sentences: tuple[str, ...] = ()
    tally: str = ""
    failed: tuple[Check, ...] = ()


def opening(report: ReportData) -> Opening:
    if report.outcome is None:
        return Opening("A simulated study", "No real test row has been opened.")
    outcome, facts = report.outcome, Facts(report.outcome)
    features = len(outcome.development.table.schema.features)
    size = f"{count(len(outcome.assignment.row), 'row')}, {count(features, 'feature')}"
    ran = sum(check.status in ("passed", "failed", "accepted") for check in facts.checks)
    failed = tuple(check for check in facts.checks if check.status in ("failed", "accepted"))
    title = f"Predicting {numbers.listed(facts.target.columns, limit=3)}"
    if facts.target.is_binary and not facts.target.classes[1].isdigit():
        title += f": {facts.target.classes[1]} or {facts.target.classes[0]}"
    replicated = [
        f"The verdict of the replication on {each.name}: {each.facts['verdict']}."
        for each in report.replications
    ]
    return Opening(
        title,
        f"{source(outcome.config)} · {facts.target.kind.label} · {size}",
        _highlights(facts),
        (*verdict(outcome), *replicated),
        f"{len(failed)} of {ran} checks failed"
        if failed
        else f"All {ran} checks that apply passed",
        failed,
    )


def source(config: Config) -> str:
    data = config.data
    if data.generator:
        return f"rows simulated by the generator {data.generator}"
    if data.dataset:
        return f"scikit-learn’s {data.dataset} data"
    # This class knows both kinds of separator.
    return PureWindowsPath(data.path).name if data.path else "a table given in Python"


def _highlights(facts: Facts) -> tuple[tuple[str, str, str], ...]:
    headline, verdicts = facts.outcome.estimates.headline, facts.outcome.verdicts
    span = f"{facts.level} interval {numbers.bounds(headline)}"
    beats = "Yes" if verdicts.headline.significant else "No evidence"
    score = f"{'Nested' if facts.nested else 'Test'} {facts.label}"
    explored = facts.outcome.test_explored
    sample = facts.sample + f", {explored:,} of them explored earlier" * bool(explored)
    if accepted := [check.code for check in facts.checks if check.status == "accepted"]:
        span += f"; {numbers.listed(accepted)} accepted"
    return (
        ("Chosen model", facts.chosen, f"picked {facts.chosen_on}"),
        (capital(score), numbers.value(headline), span),
        ("Beats the baseline", beats, numbers.p_clause(verdicts.headline.p_adjusted)),
        ("Looks at test rows", str(verdicts.looks), sample),
    )
