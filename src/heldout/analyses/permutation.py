"""Rerun the whole search on shuffled labels (Ojala and Garriga 2010), without the test rows.

The statistic is the chosen model's holdout or cross-validated score. That is a maximum over all
algorithms and settings, and it is so in each rerun too, so the test allows for the search.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.analyses.findings import Context, Findings, Record
from heldout.analyses.reruns import metric_of, redivided, search, splits_are_drawn, where_scored
from heldout.protocol.partition import Development
from heldout.seeds import derive_rng, derive_seed


def run(context: Context, tasks: range) -> Iterator[Record]:
    """Task 0 keeps the true labels."""
    for task in tasks:
        development = _shuffled(context, task) if task else context.development
        found = search(development, context.roster, metric_of(context))
        yield {"task": task, "chosen": found["chosen"], "score": found["score"]}


def _shuffled(context: Context, task: int) -> Development:
    config, table = context.config, context.development.table
    seed = derive_seed(config.seed, "permutation", task)
    table = replace(table, y=table.y[table.units.permute(derive_rng(seed, "labels"))])
    development = replace(context.development, table=table)
    # Splits are stratified by the labels, so new labels need new splits.
    return redivided(development, config, seed) if splits_are_drawn(development) else development


def combine(context: Context, records: list[Record]) -> Findings:
    metric, where = metric_of(context), where_scored(context.config)
    observed, shuffles = records[0]["score"], records[1:]
    scores = np.array([record["score"] for record in shuffles], dtype=float)
    failed = int(np.isnan(scores).sum())
    table = [{"shuffle": r["task"], "chosen": r["chosen"], "score": r["score"]} for r in shuffles]
    if observed is None or failed == len(scores):
        words = "The search could not be scored on the true labels or on any shuffle of them."
        return Findings("permutation", {"permutation": table}, {"p": None}, (words,))
    # A rerun that gave no score counts against the study.
    worse = (scores < observed) if metric.higher_is_better else (scores > observed)
    as_good = int((~worse | np.isclose(scores, observed, rtol=1e-12, atol=0)).sum())
    p, usual = (as_good + 1) / (len(scores) + 1), float(np.nanmean(scores))
    significant = p <= round(1 - context.config.inference.level, 10)
    facts = {
        "metric": metric.label,
        "scored": where,
        "observed": observed,
        "shuffled_mean": usual,
        "shuffles": len(scores),
        "failed": failed,
        "p": p,
        "significant": significant,
    }
    sentences = [
        f"The search's best {where} {metric.label} was {observed:#.3g}. Rerun in full on shuffled "
        f"labels it reached {usual:#.3g} on average, and did as well in {as_good:,} of "
        f"{len(scores):,} shuffles (one-sided p = {p:.2g}).",
        "The search finds more than it would in noise."
        if significant
        else "This test does not tell the search's result from what it would find in noise.",
    ]
    if failed:
        sentences.append(f"{failed:,} shuffles gave no score, and count as doing as well.")
    return Findings("permutation", {"permutation": table}, facts, tuple(sentences))
