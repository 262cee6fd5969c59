"""A finished study as plain values: `summary.json` and `metrics.json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from heldout.data.checks import Check
from heldout.data.table import PARTS, Schema
from heldout.protocol.outcome import Outcome
from heldout.protocol.partition import Assignment
from heldout.stats.estimates import Estimates, Interval

FORMAT = 1


def summarise(outcome: Outcome) -> dict[str, Any]:
    target = outcome.development.table.schema.target
    estimates, verdicts = outcome.estimates, outcome.verdicts
    return {
        "format": FORMAT,
        "task": target.task,
        "positive": target.positive,
        "metric": estimates.metric,
        "method": outcome.method,
        "level": estimates.level,
        "rows": _rows(outcome),
        "units": {"kind": estimates.unit, "test": estimates.unit_count},
        "chosen": outcome.selection.chosen,
        "headline": _interval(estimates.headline),
        "simplest": outcome.simplest,
        "final_model": outcome.config.final_model,
        "best_on_test": verdicts.best_on_test,
        "beats_baseline": verdicts.headline.significant,
        "p_adjusted": verdicts.headline.p_adjusted,
        "looks": verdicts.looks,
        "family": verdicts.family,
        "algorithms": {name: _algorithm(outcome, name) for name in estimates.scores},
        "left_out": outcome.left_out | _failed(outcome),
        "comparisons": [
            {
                "a": pair.a,
                "b": pair.b,
                "difference": pair.difference.value,
                "low": pair.difference.low,
                "high": pair.difference.high,
                "test": pair.test.method,
                "p": pair.test.p,
                "detectable": pair.detectable,
                **asdict(claim),
            }
            for pair, claim in zip(estimates.comparisons, verdicts.comparisons, strict=True)
        ],
        "checks": [
            {"code": check.code, "status": check.status, "message": check.message}
            for check in outcome.checks
        ],
    }


def flat_metrics(estimates: Estimates, checks: Sequence[Check] = ()) -> dict[str, Any]:
    """The few numbers that DVC compares between experiments."""
    metric, headline = estimates.metric, estimates.headline
    numbers = {
        metric: headline.value,
        f"{metric}_low": headline.low,
        f"{metric}_high": headline.high,
    } | {f"{metric}_of_{name}": scores[metric].value for name, scores in estimates.scores.items()}
    numbers |= {f"accepted_{check.code}": 1 for check in checks if check.status == "accepted"}
    return {name: value for name, value in numbers.items() if value is not None}


def row_counts(assignment: Assignment, schema: Schema) -> dict[str, int]:
    rows = dict(
        zip(PARTS, np.bincount(assignment.part, minlength=len(PARTS)).tolist(), strict=True)
    )
    rows["excluded"] += len(schema.rows_without_target)
    return rows


def _rows(outcome: Outcome) -> dict[str, int]:
    rows = row_counts(outcome.assignment, outcome.development.table.schema)
    # When nested, rows are tested in turn, so they count under both train and test.
    rows["test"] = len(np.unique(np.concatenate([e.row for e in outcome.evaluations])))
    return rows | {"test_explored": outcome.test_explored}


def _algorithm(outcome: Outcome, name: str) -> dict[str, Any]:
    estimates, found = outcome.estimates, outcome.selection.sweeps[name]
    best = None if found.best is None else found.candidates[found.best]
    claim = outcome.verdicts.beats_baseline.get(name)
    simultaneous = estimates.simultaneous.get(name)
    return {
        "estimator": found.estimator,
        "params": best and best.params,
        "selection_score": best and best.score,
        "failed_fits": found.failures,
        "beats_baseline": claim is not None and claim.significant,
        "p_adjusted": claim and claim.p_adjusted,
        "test": {metric: _interval(score) for metric, score in estimates.scores[name].items()},
        "simultaneous": simultaneous and _interval(simultaneous),
        "classical_tests": [asdict(test) for test in estimates.classical_tests.get(name, ())],
    }


def _failed(outcome: Outcome) -> dict[str, str]:
    return {
        name: f"every fit failed: {'; '.join(found.failures)}"
        if found.best is None
        else "it failed in an outer fold, so it has no score of its own"
        for name, found in outcome.selection.sweeps.items()
        if name not in outcome.estimates.scores
    }


def _interval(interval: Interval) -> dict[str, Any]:
    return {k: v for k, v in asdict(interval).items() if k != "reason" or v is not None}
