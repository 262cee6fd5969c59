"""What a reader needs to be told, and who has told it."""

from collections.abc import Iterator

from heldout.display.blocks import Block, Listing, Tag, Text
from heldout.report.data import ReportData
from heldout.report.facts import Facts
from heldout.report.sections.data import flow
from heldout.report.sections.methods import References, splitting
from heldout.report.wording import explored
from heldout.stats.numbers import count, listed

FILLED, CHECKED, AUTHOR = Tag("filled"), Tag("checked"), Tag("left to the author")

Item = tuple[str, Tag, str]


def blocks(facts: Facts, report: ReportData) -> list[Block]:
    text = (
        "An item is “filled” from the study’s own records, “checked” by a test that it passed, or "
        "“left to the author” where the table cannot tell or a check failed."
    )
    rows: list[list[str | Tag]] = [[c.code, Tag(c.status), c.message] for c in facts.checks]
    return [
        Text(text),
        Listing("Reporting checklist", ["Item", "Status", "Detail"], list(_items(facts, report))),
        Listing("Checks", ["Code", "Result", "Detail"], rows),
    ]


def _items(facts: Facts, report: ReportData) -> Iterator[Item]:
    outcome, estimates = facts.outcome, facts.outcome.estimates
    tried = sum(len(sweep.candidates) for sweep in outcome.selection.sweeps.values())
    split = " ".join(filter(None, splitting(facts, References())[:2]))
    yield "Data: source", AUTHOR, "Say who or what was sampled, where, when and with what consent."
    yield "Data: target", AUTHOR, "Say how it was measured, and whether blind to the features."
    yield "Data: rows", FILLED, flow(facts)
    yield "Splits: method", FILLED, split
    yield _checked(
        facts, "Splits: independence", "undeclared_group", "undeclared_time", "repeated_rows"
    )
    yield "Leakage: fitting", FILLED, "Preprocessing, tuning and choice saw no row that tests them."
    yield _checked(facts, "Leakage: features", "target_leak")
    yield (
        "Leakage: beforehand",
        AUTHOR,
        "Confirm that each feature is known at the time of prediction, and that none was chosen, "
        "scaled or imputed on the whole table before it came here.",
    )
    yield "Tuning: search", FILLED, f"{count(tried, 'setting')} scored {facts.chosen_on}."
    yield _checked(facts, "Tuning: range", "grid_edge", "failed_fits")
    yield (
        "Uncertainty: method",
        FILLED,
        f"{facts.level} intervals and paired tests, with the {estimates.unit} as the unit.",
    )
    yield _checked(facts, "Uncertainty: size", "few_test_cases")
    looks = count(outcome.verdicts.looks, "look")
    if reused := explored(facts):
        yield "Reuse of test rows", AUTHOR, f"{reused} Say why the rows were divided again."
    elif report.looks:
        yield "Reuse of test rows", FILLED, f"The ledger holds {looks}; see Provenance."
    else:
        yield "Reuse of test rows", AUTHOR, "No ledger was kept. Say how often the study was run."
    if report.replications:
        yield (
            "Other data",
            FILLED,
            f"Tried on {listed(each.name for each in report.replications)}.",
        )
    else:
        yield "Other data", AUTHOR, "None was tried. Say where the results are expected to hold."
    if report.provenance:
        yield "Versions", FILLED, "Those of the data, code and libraries are under Provenance."
    else:
        yield "Versions", AUTHOR, "Give those of the data, code and libraries."
    yield "Availability", AUTHOR, "Say where readers can get the data and the study."


def _checked(facts: Facts, item: str, *codes: str) -> Item:
    """Checked only if one of these checks ran and none failed."""
    checks = [check for check in facts.outcome.checks if check.code in codes]
    if failed := [check.code for check in checks if check.status in ("failed", "accepted")]:
        return item, AUTHOR, f"Correct or explain the failure of {listed(failed)}, below."
    if passed := [check.code for check in checks if check.status == "passed"]:
        return item, CHECKED, f"Passed {listed(passed)}."
    return item, AUTHOR, "No check could be made."
