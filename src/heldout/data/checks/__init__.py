"""What a careful colleague would ask about the table. No check sees a test row's values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from heldout.config import Config
from heldout.data.checks import cells, classes, dependence, groups, leaks
from heldout.data.checks.finding import CheckInput, CheckResult, Question, Status
from heldout.data.table import Table
from heldout.errors import HeldoutError, raise_all, suggest
from heldout.stats.units import Units

CHECKS: dict[str, Callable[[CheckInput], CheckResult]] = {
    "target_leak": leaks.target_leak,
    "undeclared_group": groups.undeclared_group,
    "undeclared_time": dependence.undeclared_time,
    "repeated_rows": dependence.repeated_rows,
    "imbalance": classes.imbalance,
    "few_test_cases": classes.few_test_cases,
    "missing_target": cells.missing_target,
    "missing_codes": cells.missing_codes,
    "target_meaning": cells.target_meaning,
    "stray_text": cells.stray_text,
    "similar_labels": cells.similar_labels,
    "many_categories": cells.many_categories,
    "reading": cells.reading,
}


@dataclass(frozen=True)
class Check:
    """One that failed with a `question` stops the run before the test rows are opened."""

    code: str
    status: Status
    message: str
    question: Question | None = None


def run_checks(known: Table, test_units: Units, config: Config) -> tuple[Check, ...]:
    """`known` holds the rows that are not test rows."""
    for code in (code for code in config.accept if code not in CHECKS):
        raise HeldoutError(f"`accept` names the unknown check {code!r}.", suggest(code, CHECKS))
    if config.selection.method == "nested":
        # Every row is tested in turn, and none is set apart.
        test_units = known.units.take(np.arange(0))
    found = {code: check(CheckInput(known, test_units, config)) for code, check in CHECKS.items()}
    return tuple(
        Check(code, "accepted", result.message)
        if result.question and code in config.accept
        else Check(code, result.status, result.message, result.question)
        for code, result in found.items()
    )


def refuse_grave(checks: Iterable[Check]) -> None:
    raise_all([stop for check in checks if (stop := stopped_by(check))])


def stopped_by(check: Check) -> HeldoutError | None:
    if not (question := check.question):
        return None
    return HeldoutError(
        f"The check {check.code} stops the run while the test rows are still closed. "
        f"{check.message} {question.text}",
        f"{question.remedy} {question.accept}, add `accept: [{check.code}]` to the config.",
    )
