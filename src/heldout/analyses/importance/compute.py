"""Permutation importance (Breiman 2001) of the chosen model, on rows that it was not fitted to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.analyses.association import associate, target_columns
from heldout.analyses.findings import Context, Findings, Record
from heldout.analyses.importance import TASKS
from heldout.analyses.reruns import best_candidates, metric_of
from heldout.analyses.rows import share_of
from heldout.data.table import Table
from heldout.display.words import inline
from heldout.protocol.model import FittedModel, refit
from heldout.seeds import derive_rng, derive_seed
from heldout.stats.arrays import Array
from heldout.stats.predictions import Evaluation, Predictions, joined, rows_of
from heldout.stats.scoring import Evaluator

MOST_ROWS = 2000
CELLS_AT_ONCE = 10_000_000


def compute(context: Context, tasks: range) -> Iterator[Record]:
    """The columns are shared among the tasks."""
    config, development, metric = context.config, context.development, metric_of(context)
    assert context.selection
    options, chosen = context.options, context.selection.chosen
    setting, table = best_candidates(context.selection)[chosen].params, development.table
    seed = derive_seed(config.seed, "importance")
    # Rows that pick a wide table's columns must not also judge them, so it gets a single split.
    wide = len(table.schema.features) > options.limit
    splits = development.splits[-1:] if wide else development.splits[: development.folds]
    models, parts, evaluations = [], [], []
    for split in splits:
        fitted = replace(development, refit=split.fit)
        models.append(refit(context.candidates.algorithms[chosen], setting, fitted))
        held = table.take(split.score)
        parts.append(held.take(share_of(held, MOST_ROWS / len(splits) / len(held), seed)))
        evaluations.append(_repeated(parts[-1], models[-1], options.repeats, len(split.fit)))
    inference = config.inference.model_copy(update={"interval": "score"})
    evaluator = Evaluator(evaluations, table.schema.target, inference, seed)
    intact = evaluator.score(
        metric, [evaluation.predictions["intact"] for evaluation in evaluations]
    )
    columns = _columns(table.take(splits[0].fit), options.limit)
    for task in tasks:
        for column in columns[task::TASKS]:
            name = table.schema.features[column].name
            rng, pairs = derive_rng(seed, name), zip(models, parts, strict=True)
            shuffled = evaluator.score(
                metric, [_shuffled(*p, column, options.repeats, rng) for p in pairs]
            )
            loss = evaluator.difference(
                *(intact, shuffled)[:: 1 if metric.higher_is_better else -1]
            )
            found = evaluator.interval(metric, loss, shuffled.reason, config.inference.level, None)
            yield {
                "task": task,
                "feature": name,
                "rows": sum(map(len, parts)),
                "importance": found.value,
                "low": found.low,
                "high": found.high,
            }


def _repeated(held: Table, model: FittedModel, repeats: int, fitted_rows: int) -> Evaluation:
    """The held-out rows, once for each shuffle.

    Copies share a unit, so an interval is about the held-out sample, and no number of shuffles
    can shrink it to nothing.
    """
    copies = np.tile(np.arange(len(held)), repeats)
    units = held.units.take(copies)
    if units.kind == "row":
        units = replace(units, kind="repeat", ids=copies.astype(np.uint64))
    intact = {"intact": rows_of(model.predict(held), copies)}
    return Evaluation(
        held.y[copies], units, held.row[copies], intact, "intact", fitted_rows * repeats
    )


def _columns(training: Table, limit: int) -> Array:
    features = training.schema.features
    if len(features) <= limit:
        return np.arange(len(features))
    found = associate(training.x, features, target_columns(training), training.units)
    return np.argsort(found.p, kind="stable")[:limit]


def _shuffled(
    model: FittedModel, held: Table, column: int, repeats: int, rng: np.random.Generator
) -> Predictions:
    """Rows are shuffled singly, to give each a value drawn from the column at large.

    Swapping whole groups would leave a column such as the visit number just as it was.
    """
    predictions, step = [], max(CELLS_AT_ONCE // held.x.size, 1)
    name = held.schema.features[column].name
    for done in range(0, repeats, step):
        rows = np.tile(np.arange(len(held)), (min(step, repeats - done), 1))
        copies, donors = held.take(rows.ravel()), rng.permuted(rows, axis=1).ravel()
        copies.x[:, column] = held.x[donors, column]
        if name in held.extra:
            # A score column that competes is read from there.
            copies.extra[name] = held.extra[name][donors]
        predictions.append(model.predict(copies))
    return joined(predictions)


def summarise(context: Context, records: list[Record]) -> Findings:
    assert context.selection
    metric, chosen = metric_of(context).label, context.selection.chosen
    keys = ("feature", "importance", "low", "high")
    rows = [{key: record[key] for key in keys} for record in records]
    rows.sort(
        key=lambda row: (row["importance"] is None, -(row["importance"] or 0), row["feature"])
    )
    clear = [row["feature"] for row in rows if (row["low"] or 0) > 0]
    features, level = len(context.development.table.schema.features), context.config.inference.level
    sentences = [
        f"Shuffling one column at a time in {records[0]['rows']:,} held-out non-test rows worsens "
        f"the {inline(metric)} of {chosen} for {len(clear):,} of {len(rows):,} columns, judged by "
        f"uncorrected {100 * level:g}% intervals"
        + (f"; most of all for {', '.join(clear[:3])}." if clear else "."),
        "This is what the model relies on, not what causes the target. Correlated columns cover "
        "for each other, so each looks less important.",
    ]
    if len(rows) < features:
        sentences.append(
            f"Of {features:,} columns, only those most associated with the target were tried."
        )
    facts = {"metric": metric, "chosen": chosen, "rows": records[0]["rows"], "level": level}
    return Findings("importance", {"importance": rows}, facts, tuple(sentences))
