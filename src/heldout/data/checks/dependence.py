"""Checks that rows which belong together are not divided."""

import numpy as np

from heldout.data.checks.finding import CheckInput, CheckResult
from heldout.data.names import fold, listing


def undeclared_time(given: CheckInput) -> CheckResult:
    schema, dropped = given.rows.schema, set(map(fold, given.config.data.drop))
    if schema.time:
        fact = f"Rows that are earlier by {schema.time!r} predict later ones."
        if any(feature.name == schema.time for feature in schema.features):
            fact += " It is a feature too, since `data.types` names it."
        return CheckResult("passed", fact)
    found = [
        repr(name)
        for name in schema.possible_times
        if fold(name) not in dropped or schema.dropped.get(name) == "row counter"
    ]
    if not found:
        return CheckResult("passed", "No column looks like a time.")
    return CheckResult(
        "failed",
        f"Rows may be ordered in time by {listing(found, 3)}. If the model is meant for later "
        "rows, name the column as `data.time`; a random split lets it learn from the future.",
    )


def repeated_rows(given: CheckInput) -> CheckResult:
    units = given.rows.units
    if given.rows.schema.repeats_by_chance:
        declared = given.config.data.repeats
        why = "as the config says" if declared else "since so few values make repeats"
        return CheckResult("skipped", f"Rows with the same features count as independent, {why}.")
    if units.kind == "group":
        return CheckResult("passed", "Groups that hold copies of one row stay together.")
    if crossing := int(np.isin(given.test.ids, units.ids).sum()):
        return CheckResult(
            "failed",
            f"`data.split` gives {crossing:,} test row(s) the same features as other rows, which "
            "favours models that memorise. Remove the copies, or leave `data.split` out.",
        )
    ids = np.concatenate([units.ids, given.test.ids])
    if copies := len(ids) - len(np.unique(ids)):
        fact = (
            f"{copies:,} row(s) repeat another's features, exactly or but for rounding or blanks."
        )
        return CheckResult("passed", f"{fact} Copies stay in one part.")
    return CheckResult("passed", "No row repeats another's features.")
