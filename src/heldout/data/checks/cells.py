"""Checks of how the cells were read."""

from collections import defaultdict

from heldout.config import Config
from heldout.data.checks.finding import CheckInput, CheckResult, Question
from heldout.data.names import fold, listing
from heldout.data.numbers import MISSING, number
from heldout.data.positive_class import named_case
from heldout.stats.predictions import Target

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


def missing_codes(given: CheckInput) -> CheckResult:
    if not (codes := given.rows.schema.missing_codes):
        return CheckResult("passed", "No number looks like a code for a missing value.")
    found = listing([f"{' and '.join(values)} in {name!r}" for name, values in codes.items()])
    declared = given.config.data.missing
    missing = {"*": declared} if isinstance(declared, list) else dict(declared or {})
    for name, values in codes.items():
        # Listing every column of a wide table would bury the config.
        key = name if len(codes) <= MANY_CATEGORIES else "*"
        listed = missing.get(key, MISSING if key == "*" else ())
        missing[key] = list(dict.fromkeys([*listed, *values]))
    written = ", ".join(f"{name!r}: {values}" for name, values in missing.items())
    question = Question(
        "Are these real measurements?",
        f"If they stand for no value, set `data.missing: {{{written}}}`.",
        "If they are real",
        {"missing": missing},
    )
    message = f"Far outside the other values, as a code for a missing value would be: {found}."
    return CheckResult("failed", message, question)


def positive_is_a_guess(target: Target, config: Config) -> bool:
    unnamed = target.positive is not None and config.data.positive is None
    return unnamed and named_case(target.classes) is None


def target_meaning(given: CheckInput) -> CheckResult:
    target = given.rows.schema.target
    if positive_is_a_guess(target, given.config):
        return CheckResult(
            "failed",
            f"That {target.positive!r} is the positive class is a guess. If it is "
            f"{target.classes[0]!r}, recall and specificity swap. Name it as `data.positive`.",
        )
    if target.positive is not None:
        return CheckResult("passed", f"The positive class is {target.positive!r}.")
    if len(target.classes) > 2 and None not in map(number, target.classes):
        return CheckResult(
            "passed",
            "The target's numbers are taken as classes in no order. For counts or ratings, set "
            "`data.task: regression`.",
        )
    return CheckResult("skipped", "There is no positive class, and no class is a number.")


def similar_labels(given: CheckInput) -> CheckResult:
    target, found = given.rows.schema.target, []
    columns = [(feature.name, feature.categories) for feature in given.rows.schema.features]
    for name, labels in [(target.columns[0], target.classes), *columns]:
        if fold(name) in map(fold, given.config.data.exact_labels):
            continue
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
