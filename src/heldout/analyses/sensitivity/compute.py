"""How far the scores, the settings and the winner move when one thing is drawn again."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from heldout.analyses.findings import Context, Findings, Record
from heldout.analyses.reruns import (
    best_candidates,
    metric_of,
    redivided,
    search,
    splits_are_drawn,
    where_scored,
)
from heldout.display.words import inline, sigfig
from heldout.protocol.algorithms import resolve_algorithms
from heldout.protocol.partition import Development
from heldout.protocol.splits import Split
from heldout.seeds import derive_rng, derive_seed

SOURCES = {
    "training": "another sample of training units",
    "split": "another split of the non-test rows",
    "seed": "other seeds for the algorithms",
}


def compute(context: Context, tasks: range) -> Iterator[Record]:
    config = context.config
    for task in tasks:
        index, repeat = divmod(task, context.options.repeats)
        source, development, candidates = (
            list(SOURCES)[index],
            context.development,
            context.candidates,
        )
        seed = derive_seed(config.seed, "sensitivity", source, repeat)
        if source == "training":
            development = bootstrapped(development, derive_rng(seed))
        elif source == "seed":
            candidates = resolve_algorithms(config.model_copy(update={"seed": seed}), development)
        elif splits_are_drawn(development):
            development = redivided(development, seed)
        else:
            continue
        found = search(development, candidates, metric_of(context))
        yield {"task": task, "source": source, "repeat": repeat + 1, **found}


def bootstrapped(development: Development, rng: np.random.Generator) -> Development:
    """Each split fits on a bootstrap sample of its own training units, and scores what it did.

    So no copy can cross a split; copies share their unit's id, so inner splits keep them together.
    """
    units = development.table.units
    splits = tuple(
        Split(np.sort(split.fit[units.take(split.fit).resample(rng)]), split.score)
        for split in development.splits
    )
    return replace(development, splits=splits)


def summarise(context: Context, records: list[Record]) -> Findings:
    assert context.selection
    metric, chosen = metric_of(context).label, context.selection.chosen
    own = {name: _text(c.params) for name, c in best_candidates(context.selection).items()}
    runs = [
        {key: record[key] for key in ("source", "repeat")}
        | {"algorithm": name, "params": _text(found["params"]), "score": found["score"]}
        | {"won": name == record["chosen"]}
        for record in records
        for name, found in sorted(record["algorithms"].items())
    ]
    spread = [
        _spread(source, name, rows, setting)
        for source in SOURCES
        for name, setting in own.items()
        if (rows := [r for r in runs if (r["source"], r["algorithm"]) == (source, name)])
    ]
    test = _test_spread(context)
    mine = [row for row in spread if row["algorithm"] == chosen]
    where = where_scored(context.development)
    sentences = [
        f"With {SOURCES[row['source']]}, the {where} {inline(metric)} of {chosen} has a standard "
        f"deviation of {sigfig(row['sd'], 2)}. Of {row['reruns']} reruns, it "
        + f"wins {row['won']:.0%} and " * (len(own) > 1)
        + f"keeps its setting in {row['same_setting']:.0%}."
        for row in mine
        if row["sd"] is not None
    ]
    if test["sd"] is not None:
        sentences.append(f"The standard error of its test score is {sigfig(test['sd'], 2)}.")
    if failed := [record["failure"] for record in records if "failure" in record]:
        sentences.append(f"{len(failed)} of {len(records)} reruns failed. The first: {failed[0]}")
    facts = {"metric": metric, "scored": where, "chosen": chosen, "failed": len(failed)}
    facts["sd"] = {row["source"]: row["sd"] for row in [*mine, test]}
    tables = {"sensitivity": [*spread, test], "sensitivity_runs": runs}
    return Findings("sensitivity", tables, facts, tuple(sentences))


def _text(params: Record) -> str:
    return json.dumps(params, sort_keys=True, ensure_ascii=False)


def _spread(source: str, algorithm: str, runs: list[Record], own_setting: str) -> Record:
    scores = [run["score"] for run in runs if run["score"] is not None]
    settings = Counter(run["params"] for run in runs)
    return {
        "source": source,
        "algorithm": algorithm,
        "reruns": len(runs),
        "mean": float(np.mean(scores)) if scores else None,
        # Measured from the first score, so that equal scores give exactly 0.
        "sd": float(np.std(np.subtract(scores, scores[0]), ddof=1)) if len(scores) > 1 else None,
        "won": sum(run["won"] for run in runs) / len(runs),
        "same_setting": settings[own_setting] / len(runs),
        "distinct_settings": len(settings),
        "commonest_setting": settings.most_common(1)[0][0],
    }


def _test_spread(context: Context) -> Record:
    """The standard error that the headline's interval implies."""
    assert context.estimates and context.selection
    headline, z = context.estimates.headline, special.ndtri((1 + context.estimates.level) / 2)
    low, high = headline.low, headline.high
    return {
        "source": "test",
        "algorithm": context.selection.chosen,
        "reruns": None,
        "mean": headline.value,
        "sd": None if low is None or high is None else float((high - low) / (2 * z)),
    } | dict.fromkeys(("won", "same_setting", "distinct_settings", "commonest_setting"))
