"""Rerun the whole search on shuffled labels (Ojala and Garriga 2010), without the test rows.

The statistic is the chosen model's lead over the baseline, on the holdout or in the folds. That is
a maximum over all algorithms and settings, as it is in each rerun, so the test allows for the
search. A lead, unlike a bare error, does not depend on which targets a shuffle happens to hold out.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.analyses.findings import Context, Findings, Record
from heldout.analyses.reruns import metric_of, redivided, search, splits_are_drawn, where_scored
from heldout.display.words import inline, sigfig
from heldout.protocol.partition import Development
from heldout.seeds import derive_rng, derive_seed


def compute(context: Context, tasks: range) -> Iterator[Record]:
    """Task 0 keeps the true labels."""
    metric = metric_of(context)
    for task in tasks:
        development = _shuffled(context, task) if task else context.development
        found = search(development, context.candidates, metric)
        score, lead = found["score"], None
        if score is not None:
            # The baseline has no correlation, for one; its lead is then measured from 0.
            lead = (score - (found["baseline"] or 0)) * (1 if metric.higher_is_better else -1)
        yield {"task": task, "chosen": found["chosen"], "score": score, "lead": lead}


def _shuffled(context: Context, task: int) -> Development:
    config, table = context.config, context.development.table
    seed = derive_seed(config.seed, "permutation", task)
    table = replace(table, y=table.y[table.units.permute(derive_rng(seed, "labels"))])
    development = replace(context.development, table=table)
    # Splits are stratified by the labels, so new labels need new splits.
    return redivided(development, seed) if splits_are_drawn(development) else development


def summarise(context: Context, records: list[Record]) -> Findings:
    metric, where = metric_of(context).label, where_scored(context.development)
    true, *shuffles = records
    leads = np.array([record["lead"] for record in shuffles], dtype=float)
    failed = int(np.isnan(leads).sum())
    rows = [{"shuffle" if k == "task" else k: v for k, v in record.items()} for record in shuffles]
    if true["lead"] is None or failed == len(leads):
        words = "The search could not be scored on the true labels or on any shuffle of them."
        return Findings("permutation", {"permutation": rows}, {"p": None}, (words,))
    # A rerun that gave no score counts against the study, and so does a tie.
    as_good = len(leads) - int((leads < true["lead"] - 1e-12 * abs(true["score"])).sum())
    p, usual = (as_good + 1) / (len(leads) + 1), float(np.nanmean(leads))
    significant = p <= round(1 - context.config.inference.level, 10)
    facts = {
        "metric": metric,
        "scored": where,
        "score": true["score"],
        "lead": true["lead"],
        "shuffled_lead": usual,
        "shuffles": len(leads),
        "failed": failed,
        "p": p,
        "significant": significant,
    }
    sentences = [
        f"The search's best {where} {inline(metric)} was {sigfig(true['score'])}, a lead of "
        f"{sigfig(true['lead'], 2)} over the baseline. Rerun in full on shuffled labels, it led by "
        f"{sigfig(usual, 2)} on average, and by as much in {as_good:,} of {len(leads):,} shuffles "
        f"(one-sided p = {sigfig(p, 2)}).",
        "The search finds more than it would in noise."
        if significant
        else "This test does not tell the search's result from what it would find in noise.",
    ]
    if failed:
        sentences.append(f"{failed:,} shuffles gave no score, and count as doing as well.")
    return Findings("permutation", {"permutation": rows}, facts, tuple(sentences))
