"""What a careful colleague would ask about the table. No check sees a test row's values."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from heldout.config import Config
from heldout.data import leaks
from heldout.data.names import fold, listing
from heldout.data.table import Table
from heldout.stats.units import Units

Status = Literal["passed", "failed", "skipped"]
Finding = tuple[Status, str]

ENOUGH_CASES = 30
IMBALANCE = 4
MANY_CATEGORIES = 50


@dataclass(frozen=True)
class Check:
    code: str
    status: Status
    message: str


def run_checks(known: Table, test_units: Units, config: Config) -> tuple[Check, ...]:
    """`known` holds the rows that are not test rows."""
    if config.selection.method == "nested":
        # Every row is tested in turn, and none is set apart.
        test_units = known.units.take(np.arange(0))
    return tuple(Check(code, *check(known, test_units, config)) for code, check in CHECKS.items())


def _reading(known: Table, test: Units, config: Config) -> Finding:
    if known.schema.notes:
        return "failed", f"{' '.join(known.schema.notes)} Make sure that this is right."
    return "passed", "Nothing had to be assumed in order to read the table."


def _stray_text(known: Table, test: Units, config: Config) -> Finding:
    found = [
        f"{word!r} in row {row} of {column!r}"
        for column, words in known.schema.strays.items()
        for word, row in words.items()
    ]
    if not found:
        return "passed", "No column of numbers or dates holds a stray word."
    return "failed", (
        f"Read as missing, among numbers or dates: {listing(found)}. Mend these cells, list them "
        "under `data.missing`, or make the column a category under `data.types`."
    )


def _similar_labels(known: Table, test: Units, config: Config) -> Finding:
    target, found = known.schema.target, []
    columns = [(feature.name, feature.categories) for feature in known.schema.features]
    for name, labels in [(target.columns[0], target.classes), *columns]:
        spellings = defaultdict(list)
        for label in labels:
            spellings[fold(label).rstrip(".")].append(repr(label))
        found += [f"{' and '.join(s)} in {name!r}" for s in spellings.values() if len(s) > 1]
    if not found:
        return "passed", "No two labels differ only in case, spacing or a final point."
    return "failed", f"Kept apart: {listing(found, 3)}. If they mean the same, spell them alike."


def _missing_target(known: Table, test: Units, config: Config) -> Finding:
    if not (rows := known.schema.rows_without_target):
        return "passed", "Every row has a target."
    return "failed", (
        f"Excluded {len(rows):,} row(s) without a target: {listing(rows)}. The results hold only "
        "for rows like those that have one."
    )


def _target_leak(known: Table, test: Units, config: Config) -> Finding:
    if len(np.unique(known.units.ids)) <= 10:
        return "skipped", "There are too few independent rows to tell."
    table, names = leaks.sample(known), [repr(f.name) for f in known.schema.features]
    share = leaks.explained_alone(table)
    alone = [f"{names[j]} ({share[j]:.0%})" for j in np.argsort(-share) if share[j] >= leaks.ALONE]
    found = [f"Nearly all of the target is explained by {listing(alone)} alone."] if alone else []
    if table.schema.target.task == "regression" and len(terms := leaks.linear_formula(table)) > 1:
        found.append(f"The target is a weighted sum of {listing([names[j] for j in terms])}.")
    if not found:
        return "passed", "No feature all but gives the answer."
    return "failed", (
        f"{' '.join(found)} Put under `data.drop` whatever would not be known when predicting."
    )


def _undeclared_group(known: Table, test: Units, config: Config) -> Finding:
    schema = known.schema
    if config.data.group is False:
        return "skipped", "The config says that there are no groups."
    if schema.group:
        return "passed", f"Rows that share {schema.group!r} stay together."
    if not schema.possible_groups:
        return "passed", "No column looks as if it marks groups of rows."
    found = [f"{name!r} ({why})" for name, why in schema.possible_groups.items()]
    return "failed", (
        f"Rows may belong together by {listing(found, 3)}. If the model is meant for new ones, "
        "name the column as `data.group`; otherwise set `data.group: false`."
    )


def _undeclared_time(known: Table, test: Units, config: Config) -> Finding:
    schema, dropped = known.schema, set(map(fold, config.data.drop))
    if schema.time:
        fact = f"Rows that are earlier by {schema.time!r} predict later ones."
        if any(feature.name == schema.time for feature in schema.features):
            fact += " It is a feature too, since `data.types` names it."
        return "passed", fact
    found = [
        repr(name)
        for name in schema.possible_times
        if fold(name) not in dropped or schema.dropped.get(name) == "row counter"
    ]
    if not found:
        return "passed", "No column looks like a time."
    return "failed", (
        f"Rows may be ordered in time by {listing(found, 3)}. If the model is meant for later "
        "rows, name the column as `data.time`; a random split lets it learn from the future."
    )


def _repeated_rows(known: Table, test: Units, config: Config) -> Finding:
    if known.schema.repeats_by_chance:
        why = "as the config says" if config.data.repeats else "since so few values make repeats"
        return "skipped", f"Rows with the same features count as independent, {why}."
    if known.units.kind == "group":
        return "passed", "Groups that hold copies of one row stay together."
    if crossing := int(np.isin(test.ids, known.units.ids).sum()):
        return "failed", (
            f"`data.split` gives {crossing:,} test row(s) the same features as other rows, which "
            "flatters models that memorise. Remove the copies, or leave `data.split` out."
        )
    ids = np.concatenate([known.units.ids, test.ids])
    if copies := len(ids) - len(np.unique(ids)):
        return "passed", f"{copies:,} row(s) repeat another's features; copies stay in one part."
    return "passed", "No row repeats another's features."


def _many_categories(known: Table, test: Units, config: Config) -> Finding:
    sizes = {feature.name: len(feature.categories) for feature in known.schema.features}
    found = [f"{name!r} ({size:,})" for name, size in sizes.items() if size > MANY_CATEGORIES]
    if not found:
        return "passed", f"No feature has more than {MANY_CATEGORIES} categories."
    return "failed", (
        f"There are many categories in {listing(found)}. Little can be learnt about rare ones: "
        "merge them, or put the column under `data.drop`."
    )


def _class_shares(known: Table) -> dict[str, float]:
    target = known.schema.target
    if target.task == "multilabel":
        shares = known.y.mean(axis=0)
        return dict(zip(target.columns, np.minimum(shares, 1 - shares).tolist(), strict=True))
    counts = np.bincount(known.y, minlength=len(target.classes))
    return dict(zip(target.classes, (counts / len(known)).tolist(), strict=True))


def _imbalance(known: Table, test: Units, config: Config) -> Finding:
    if (task := known.schema.target.task) == "regression":
        return "skipped", "A numeric target has no classes."
    shares = _class_shares(known)
    rarest = min(shares, key=shares.__getitem__)
    commonest = 1 - shares[rarest] if task == "multilabel" else max(shares.values())
    fact = f"The rarest class, {rarest!r}, has {shares[rarest]:.1%} of the rows"
    if commonest <= IMBALANCE * shares[rarest]:
        return "passed", f"{fact}."
    return "failed", (
        f"{fact}, and the commonest {commonest:.1%}. Accuracy flatters a model that ignores it; "
        "judge by `balanced_accuracy`, `auprc` or `mcc`."
    )


def _few_test_cases(known: Table, test: Units, config: Config) -> Finding:
    """Widths are normal approximations: binomial for a rate, chi-squared for an RMSE."""
    nested = config.selection.method == "nested"
    ids = known.units.ids if nested else test.ids
    count, noun = len(np.unique(ids)), "groups" if test.kind == "group" else "rows"
    z = NormalDist().inv_cdf((1 + config.inference.level) / 2)
    if known.schema.target.task == "regression":
        cases, width = count, z / sqrt(2 * max(count, 1))
        fact = f"With {count:,} test {noun}, expect the RMSE to be known to about ±{width:.0%}."
    else:
        shares = _class_shares(known)
        rarest = min(shares, key=shares.__getitem__)
        share = shares[rarest]
        if test.kind == "group" and known.y.ndim == 1:
            holders = known.units.ids[known.y == list(shares).index(rarest)]
            share = len(np.unique(holders)) / len(np.unique(known.units.ids))
        cases = max(1, round(count * share))
        fact = (
            f"About {cases:,} of the {count:,} test {noun} will be {rarest!r}, so expect a recall "
            f"near 0.8 for it to be known to about ±{z * sqrt(0.8 * 0.2 / cases):.2f}."
        )
    if cases >= ENOUGH_CASES:
        return "passed", fact
    remedy = "Only more data" if nested else "`selection.method: nested`, or more data,"
    return "failed", f"{fact} {remedy} would narrow that."


CHECKS: dict[str, Callable[[Table, Units, Config], Finding]] = {
    "target_leak": _target_leak,
    "undeclared_group": _undeclared_group,
    "undeclared_time": _undeclared_time,
    "repeated_rows": _repeated_rows,
    "imbalance": _imbalance,
    "few_test_cases": _few_test_cases,
    "missing_target": _missing_target,
    "stray_text": _stray_text,
    "similar_labels": _similar_labels,
    "many_categories": _many_categories,
    "reading": _reading,
}
