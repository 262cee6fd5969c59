"""Checks that there are enough rows, and enough of each class."""

from math import sqrt
from statistics import NormalDist

import numpy as np

from heldout.data.checks.finding import CheckInput, CheckResult
from heldout.data.table import Table

ENOUGH_CASES = 30
IMBALANCE = 4


def imbalance(given: CheckInput) -> CheckResult:
    if not (target := given.rows.schema.target).is_classification:
        return CheckResult("skipped", "The target has no classes.")
    shares = _class_shares(given.rows)
    rarest = min(shares, key=shares.__getitem__)
    commonest = 1 - shares[rarest] if target.is_multilabel else max(shares.values())
    fact = f"The rarest class, {rarest!r}, has {shares[rarest]:.1%} of the rows"
    if commonest <= IMBALANCE * shares[rarest]:
        return CheckResult("passed", f"{fact}.")
    return CheckResult(
        "failed",
        f"{fact}, and the commonest {commonest:.1%}. A model that ignores it can still have high "
        "accuracy, so judge by `balanced_accuracy`, `auprc` or `mcc`.",
    )


def few_test_cases(given: CheckInput) -> CheckResult:
    """Widths are normal approximations: binomial for a rate, chi-squared for an RMSE."""
    rows, test, nested = given.rows, given.test, given.config.selection.method == "nested"
    cases = count = len(np.unique(rows.units.ids if nested else test.ids))
    fact = f"{count:,} {'groups' if test.kind == 'group' else 'rows'} are tested"
    z = NormalDist().inv_cdf((1 + given.config.inference.level) / 2)
    if rows.schema.target.is_regression:
        fact += f", so expect the RMSE to be known to about ±{z / sqrt(2 * max(count, 1)):.0%}"
    elif rows.schema.target.is_classification:
        shares = _class_shares(rows)
        rarest = min(shares, key=shares.__getitem__)
        share = shares[rarest]
        if test.kind == "group" and rows.y.ndim == 1:
            holders = rows.units.ids[rows.y == list(shares).index(rarest)]
            share = len(np.unique(holders)) / len(np.unique(rows.units.ids))
        cases = max(1, round(count * share))
        fact += (
            f", about {cases:,} of them in class {rarest!r}. A recall of 0.8 for that class would "
            f"be uncertain by about ±{z * sqrt(0.8 * 0.2 / cases):.2f}"
        )
    if cases >= ENOUGH_CASES:
        return CheckResult("passed", f"{fact}.")
    remedy = "Only more data" if nested else "`selection.method: nested`, or more data,"
    return CheckResult("failed", f"{fact}. {remedy} would make the scores more certain.")


def _class_shares(rows: Table) -> dict[str, float]:
    target = rows.schema.target
    if target.is_multilabel:
        shares = rows.y.mean(axis=0)
        return dict(zip(target.columns, np.minimum(shares, 1 - shares).tolist(), strict=True))
    counts = np.bincount(rows.y, minlength=len(target.classes))
    return dict(zip(target.classes, (counts / len(rows)).tolist(), strict=True))
