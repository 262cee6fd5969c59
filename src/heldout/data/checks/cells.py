"""Checks of how the cells were read."""

from collections import defaultdict

from heldout.data.checks.finding import CheckInput, CheckResult
from heldout.data.names import fold, listing

MANY_CATEGORIES = 50


def reading(given: CheckInput) -> CheckResult:
    if notes := given.rows.schema.notes:
        return CheckResult("failed", f"{' '.join(notes)} Make sure that this is right.")
    return CheckResult("passed", "Nothing had to be assumed in order to read the table.")


def stray_text(given: CheckInput) -> CheckResult:
    found = [
        f"{word!r} in row {row} of {column!r}"
        for column, words in given.rows.schema.strays.items()
        for word, row in words.items()
    ]
    if not found:
        return CheckResult("passed", "No column of numbers or dates holds a stray word.")
    return CheckResult(
        "failed",
        f"Read as missing, among numbers or dates: {listing(found)}. Correct these cells, list "
        "them under `data.missing`, or make the column a category under `data.types`.",
    )


def similar_labels(given: CheckInput) -> CheckResult:
    target, found = given.rows.schema.target, []
    columns = [(feature.name, feature.categories) for feature in given.rows.schema.features]
    for name, labels in [(target.columns[0], target.classes), *columns]:
        spellings = defaultdict(list)
        for label in labels:
            spellings[fold(label).rstrip(".")].append(repr(label))
        found += [f"{' and '.join(s)} in {name!r}" for s in spellings.values() if len(s) > 1]
    if not found:
        return CheckResult("passed", "No two labels differ only in case, spacing or a final point.")
    return CheckResult(
        "failed", f"Kept apart: {listing(found, 3)}. If they mean the same, spell them alike."
    )


def missing_target(given: CheckInput) -> CheckResult:
    if not (rows := given.rows.schema.rows_without_target):
        return CheckResult("passed", "Every row has a target.")
    return CheckResult(
        "failed",
        f"Excluded {len(rows):,} row(s) without a target: {listing(rows)}. The results hold only "
        "for rows like those that have one.",
    )


def many_categories(given: CheckInput) -> CheckResult:
    sizes = {feature.name: len(feature.categories) for feature in given.rows.schema.features}
    found = [f"{name!r} ({size:,})" for name, size in sizes.items() if size > MANY_CATEGORIES]
    if not found:
        return CheckResult("passed", f"No feature has more than {MANY_CATEGORIES} categories.")
    return CheckResult(
        "failed",
        f"There are many categories in {listing(found)}. Little can be learnt about rare ones: "
        "merge them, or put the column under `data.drop`.",
    )
