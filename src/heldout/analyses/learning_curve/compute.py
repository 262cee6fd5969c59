"""Scores against training size, and training against held-out loss as capacity grows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from heldout.analyses.findings import Context, Findings, Record, json_number
from heldout.analyses.learning_curve.capacity import EPOCHS, capacity_path, losses_for
from heldout.analyses.monte_carlo import mean_and_error
from heldout.analyses.reruns import best_candidates, metric_of
from heldout.analyses.rows import share_of
from heldout.data.table import Table
from heldout.display.words import inline, sigfig
from heldout.learners.algorithm import Algorithm, Setting
from heldout.protocol.fold import fit_and_predict
from heldout.protocol.splits import Split
from heldout.seeds import derive_seed
from heldout.stats.metrics import Metric
from heldout.stats.predictions import rows_of

# A training score needs no more rows than this, and neighbours' cost grows with their square.
MOST_TRAINING_ROWS_SCORED = 2000


def compute(context: Context, tasks: range) -> Iterator[Record]:
    """The first half of the tasks vary the size, and the second the capacity."""
    options, splits = context.options, context.development.splits
    for task in tasks:
        by_capacity, repeat = divmod(task, options.repeats)
        # Last first, since in time the last split is the largest.
        split, again = splits[-1 - repeat % len(splits)], repeat >= len(splits)
        if not by_capacity:
            drawn = not context.development.table.units.in_blocks
            shares = [share for share in options.shares if not again or (share < 1 and drawn)]
            yield from ({"task": task, **r} for r in _by_size(context, split, shares, repeat))
        elif not again:
            yield from ({"task": task, **r} for r in _by_capacity(context, split))


def _by_size(context: Context, split: Split, shares: list[float], repeat: int) -> Iterator[Record]:
    table, seed = context.development.table, derive_seed(context.config.seed, "curve", repeat)
    for share in shares:
        part = Split(split.fit[share_of(table.take(split.fit), share, seed)], split.score)
        for name, best in best_candidates(context.selection).items():
            algorithm = context.candidates.algorithms[name]
            [scores] = _scores(algorithm, [best.params], table, part, [metric_of(context)])
            yield {"algorithm": name, "share": share, "rows": len(part.fit), **scores}


def _by_capacity(context: Context, split: Split) -> Iterator[Record]:
    table = context.development.table
    for name, best in best_candidates(context.selection).items():
        algorithm = context.candidates.algorithms[name]
        if path := capacity_path(algorithm, best.params):
            parameter, values = path
            losses = losses_for(parameter, table.schema.target)
            settings = [best.params | {parameter: value} for value in values]
            found = _scores(algorithm, settings, table, split, losses)
            for value, scores in zip(values, found, strict=True):
                yield {"algorithm": name, "parameter": parameter, "value": value, **scores}


def _scores(
    algorithm: Algorithm,
    settings: list[Setting],
    table: Table,
    split: Split,
    metrics: Sequence[Metric],
) -> Iterator[Record]:
    """Each setting's training and held-out score, by the first of the metrics that it can have."""
    seen = split.fit[:: -(-len(split.fit) // MOST_TRAINING_ROWS_SCORED)]
    both = table.take(np.concatenate([seen, split.score]))
    parts = {"training": slice(len(seen)), "held_out": slice(len(seen), None)}
    for result in fit_and_predict(
        algorithm, settings, table.take(split.fit), both, metrics[0].needs
    ):
        predictions = result.predictions
        usable = [m for m in metrics if predictions and not m.unavailable(predictions)]
        if predictions is None or not usable:
            yield {"metric": None, "training": None, "held_out": None}
            continue
        yield {"metric": usable[0].label} | {
            part: json_number(usable[0].score(both.y[rows], rows_of(predictions, rows)))
            for part, rows in parts.items()
        }


def summarise(context: Context, records: list[Record]) -> Findings:
    assert context.selection
    metric, chosen = metric_of(context), context.selection.chosen
    sizes = _averaged([r for r in records if "share" in r], ("algorithm", "share"))
    paths = _averaged([r for r in records if "value" in r], ("algorithm", "parameter", "value"))
    stops = [
        _stop(rows, best.params)
        for name, best in best_candidates(context.selection).items()
        if (rows := [r for r in paths if r["algorithm"] == name and r["held_out"] is not None])
    ]
    curve = [row for row in sizes if row["algorithm"] == chosen and row["held_out"] is not None]
    sentences = [_growth(curve, chosen)] if len(curve) > 1 else []
    sentences += [_lesson(stop) for stop in stops]
    if failed := sum(record["held_out"] is None for record in records):
        sentences.append(
            f"{failed:,} of {len(records):,} fits gave no score, as happens when a setting needs "
            "more rows than it is given; their points are left out."
        )
    tables = {"learning_curve": sizes, "capacity_curve": paths, "capacity_best": stops}
    facts = {"metric": metric.label, "chosen": chosen}
    return Findings(
        "learning_curve", {k: v for k, v in tables.items() if v}, facts, tuple(sentences)
    )


def _averaged(records: list[Record], keys: tuple[str, ...]) -> list[Record]:
    """A point counts only if it was scored on the same splits as its neighbours: on all of them."""
    points = defaultdict(list)
    for record in records:
        points[tuple(record[key] for key in keys)].append(record)
    rows = []
    for point, fits in sorted(points.items()):
        row = dict(zip(keys, point, strict=True))
        if "rows" in fits[0]:
            row["rows"] = round(float(np.mean([fit["rows"] for fit in fits])))
        scored = [fit for fit in fits if fit["held_out"] is not None]
        row |= {"metric": scored[0]["metric"] if scored else None, "fits": len(scored)}
        for part in ("training", "held_out"):
            whole = len(scored) == len(fits)
            row[part], row[f"{part}_se"] = mean_and_error(fit[part] for fit in fits if whole)
        rows.append(row)
    return rows


def _stop(path: list[Record], setting: Setting) -> Record:
    """Where the held-out loss is lowest, beside where the training loss would have led."""
    best = min(path, key=lambda row: row["held_out"])
    greedy = min(path, key=lambda row: np.inf if row["training"] is None else row["training"])
    return {
        "algorithm": best["algorithm"],
        "parameter": best["parameter"],
        "metric": best["metric"],
        "chosen_value": setting.get(best["parameter"]),
        "best_value": best["value"],
        "held_out": best["held_out"],
        "best_on_training": greedy["value"],
        "held_out_there": greedy["held_out"],
    }


def _growth(curve: list[Record], chosen: str) -> str:
    last = curve[-1]
    half = min(curve[:-1], key=lambda row: abs(row["rows"] - last["rows"] / 2))
    words = (
        f"The held-out {inline(last['metric'])} of {chosen} goes from {sigfig(half['held_out'])} "
        f"with {half['rows']:,} training rows to {sigfig(last['held_out'])} with {last['rows']:,}"
    )
    own = last["training"]
    return f"{words}." if own is None else f"{words}, where it scores {sigfig(own)} on those rows."


def _lesson(stop: Record) -> str:
    where = f"{stop['parameter']} = {stop['best_value']:g}"
    words = f"For {stop['algorithm']}, held-out {inline(stop['metric'])} is lowest at {where}"
    words += f" ({sigfig(stop['held_out'])})"
    if stop["best_on_training"] == stop["best_value"]:
        return f"{words}, as is the training loss: no sign of overfitting in this range."
    words += ", where early stopping would stop" * (stop["parameter"] in EPOCHS)
    return (
        f"{words}. Choosing by the training rows would give {stop['best_on_training']:g} "
        f"({sigfig(stop['held_out_there'])})."
    )
