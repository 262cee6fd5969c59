"""The chosen model's test score within each value of a named column."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from heldout.analyses.findings import Context, Findings, Record
from heldout.analyses.reruns import metric_of
from heldout.display.words import inline, sigfig
from heldout.errors import HeldoutError, raise_all
from heldout.stats.arrays import Array
from heldout.stats.estimates import Interval
from heldout.stats.inference import estimate
from heldout.stats.predictions import BASELINE, Evaluation, rows_of

MOST_SUBGROUPS = 30
MOST_NUMBERS = 10
FEWEST_ROWS = 5
MISSING, UNSEEN = "(missing)", "(other)"


def validate(context: Context) -> None:
    table, errors = context.development.table, []
    for name in context.options.by:
        values = table.extra[name]
        count = len(np.unique(_labels(values, values)))
        if name == table.schema.group:
            problem = f"{name!r} identifies the groups, which a report must not name."
        elif count > MOST_SUBGROUPS:
            problem = f"{name!r} has {count:,} values; the limit is {MOST_SUBGROUPS} subgroups."
        else:
            continue
        errors.append(HeldoutError(problem, "Give `subgroups.by` a column such as site or sex."))
    raise_all(errors)


def compute(context: Context, tasks: range) -> Iterator[Record]:
    for name in dict.fromkeys(context.options.by):
        known = context.development.table.extra[name]
        labels = [_labels(e.extra[name], known) for e in context.evaluations]
        in_order = dict.fromkeys([*_labels(np.sort(known), known).tolist(), UNSEEN, MISSING])
        for label in sorted(in_order, key=lambda label: label == MISSING):
            parts = [
                _within(evaluation, own == label)
                for evaluation, own in zip(context.evaluations, labels, strict=True)
                if label in own
            ]
            if parts:
                yield {"task": 0, "column": name, "subgroup": label, **_scored(context, parts)}


def _labels(values: Array, known: Array) -> Array:
    """Subgroups are defined by the non-test rows; many numbers are cut at their quartiles."""
    if values.dtype.kind != "f":
        return np.where(values == "", MISSING, np.where(np.isin(values, known), values, UNSEEN))
    known = known[~np.isnan(known)]
    if len(np.unique(known)) <= MOST_NUMBERS:
        labels = np.where(np.isin(values, known), np.char.mod("%.12g", values), UNSEEN)
    else:
        cuts = np.unique([float(f"{cut:.4g}") for cut in np.quantile(known, [0.25, 0.5, 0.75])])
        middle = [f"over {low:.12g}, up to {high:.12g}" for low, high in pairwise(cuts)]
        names = np.array([f"up to {cuts[0]:.12g}", *middle, f"over {cuts[-1]:.12g}"])
        labels = names[np.searchsorted(cuts, values)]
    return np.where(np.isnan(values), MISSING, labels)


def _within(evaluation: Evaluation, rows: Array) -> Evaluation:
    """The split was not stratified within a subgroup, so its class shares are free to vary."""
    models = {"chosen": evaluation.chosen, BASELINE: BASELINE}
    return Evaluation(
        evaluation.truth[rows],
        evaluation.units.take(rows),
        evaluation.row[rows],
        {role: rows_of(evaluation.predictions[name], rows) for role, name in models.items()},
        "chosen",
        evaluation.fitted_rows,
        evaluation.repeat,
    )


def _scored(context: Context, parts: list[Evaluation]) -> Record:
    config, metric = context.config, metric_of(context)
    rows = len(np.unique(np.concatenate([part.row for part in parts])))
    score = baseline = Interval(None, None, None, reason=f"fewer than {FEWEST_ROWS} test rows")
    if rows >= FEWEST_ROWS:
        target = context.development.table.schema.target
        found = estimate(parts, "chosen", target, metric.name, config.inference, config.seed, True)
        score, baseline = found.headline, found.scores[BASELINE][metric.name]
    return {
        "rows": rows,
        "score": score.value,
        "low": score.low,
        "high": score.high,
        "baseline": baseline.value,
        "reason": score.reason,
    }


def summarise(context: Context, records: list[Record]) -> Findings:
    assert context.selection and context.estimates
    metric, chosen = metric_of(context).label, context.selection.chosen
    rows = [{key: value for key, value in record.items() if key != "task"} for record in records]
    sentences = [
        _range(column, [row for row in rows if row["column"] == column], metric)
        for column in dict.fromkeys(row["column"] for row in rows)
    ]
    sentences.append(
        "These intervals are not corrected for the number of subgroups, and a gap between two is "
        "a hypothesis to test on new data, not a finding."
    )
    facts = {"metric": metric, "chosen": chosen, "overall": context.estimates.headline.value}
    return Findings("subgroups", {"subgroups": rows}, facts, tuple(sentences))


def _range(column: str, rows: list[Record], metric: str) -> str:
    scored = sorted((r for r in rows if r["score"] is not None), key=lambda row: row["score"])
    if len(scored) < 2:
        return f"By {column}, too few subgroups have a test {inline(metric)} to be compared."
    lows, highs = ([row[end] for row in scored if row[end] is not None] for end in ("low", "high"))
    apart = max(lows, default=-np.inf) > min(highs, default=np.inf)
    least, most = scored[0], scored[-1]
    return (
        f"By {column}, the test {inline(metric)} runs from {sigfig(least['score'])} "
        f"({least['subgroup']}) to "
        f"{sigfig(most['score'])} ({most['subgroup']}); "
        f"{'some intervals do not' if apart else 'all intervals'} overlap."
    )
