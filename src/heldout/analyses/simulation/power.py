"""From simulated studies to the table of power, the size needed and the best protocol."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict

import numpy as np

from heldout.analyses.findings import Context, Findings, Record, json_number
from heldout.analyses.monte_carlo import GOAL, mean_and_error, size_needed
from heldout.analyses.simulation.sources import simulated_config
from heldout.config import Config
from heldout.display.words import inline, sigfig
from heldout.seeds import derive_rng

MEASURES = (
    *("coverage", "true_score", "width", "test_score", "baseline_score"),
    *("holdout_optimism", "test_optimism", "best_on_test_optimism", "best_chosen", "regret"),
)
SIZE_WORDS = {
    "interpolated": "80% power needs about {n:,} rows{span}",
    "extrapolated": "80% power needs about {n:,} rows{span}, by extrapolation: simulate that size",
    "at most": "power is at least 80% from the smallest size tried, {n:,} rows",
    "out of reach": "power stays short of 80% at these sizes; try larger ones",
}


def summarise(context: Context, records: list[Record]) -> Findings:
    config, simulation = context.config, context.config.simulation
    cells: dict[tuple[str, int], list[Record]] = defaultdict(list)
    for record in records:
        cells[record["protocol"], record["n"]].append(record)
    names = list(dict.fromkeys(name for name, _ in cells))
    power = [_row(name, n, cells[name, n]) for name in names for n in simulation.sizes]
    needed = [_needed(name, power, config) for name in names]
    data = simulated_config(config).data
    facts = {
        "generator": data.generator,
        "params": data.params,
        "metric": records[0]["metric"],
        "level": config.inference.level,
        "replicates": simulation.replicates,
    }
    tables = {
        "power": power,
        "size_needed": needed,
        "simulation_choices": _counts(records, "chosen"),
    }
    sentences = [_setting(facts)]
    if len(names) > 1:
        tables["protocols"] = _ranking(records, power, config)
        sentences.append(_best(tables["protocols"], simulation.goal))
    best = facts["best_protocol"] = (
        tables["protocols"][0]["protocol"] if len(names) > 1 else names[0]
    )
    facts["size_needed"] = needed[names.index(best)]["n"]
    sentences += [_cell(row, facts["metric"]) for row in power if row["protocol"] == best]
    sentences += [_size(row, len(names) > 1) for row in needed]
    if failures := _counts(records, "failure"):
        tables["simulation_failures"] = failures
        commonest = max(failures, key=lambda row: row["replicates"])
        sentences.append(
            f"{sum(row['replicates'] for row in failures):,} of {len(records):,} simulated studies "
            f"could not run, and count as finding nothing. Most often: {commonest['failure']}"
        )
    return Findings("simulation", tables, facts, tuple(sentences))


def _row(protocol: str, n: int, records: list[Record]) -> Record:
    real = [record for record in records if record["scenario"] == "effect"]
    null = [record for record in records if record["scenario"] == "none"]
    columns = {
        "power": [record["found"] for record in real],
        "false_findings": [record["found"] for record in null],
    } | {measure: [record.get(measure) for record in real] for measure in MEASURES}
    row: Record = {"n": n}
    for name, values in columns.items():
        row[name], row[f"{name}_se"] = mean_and_error(values)
    return row | {
        "replicates": len(real),
        "failed": sum("failure" in record for record in real),
        "failed_without_effect": sum("failure" in record for record in null),
        "protocol": protocol,
    }


def _needed(protocol: str, power: list[Record], config: Config) -> Record:
    sizes, replicates = config.simulation.sizes, config.simulation.replicates
    found = [round(row["power"] * replicates) for row in power if row["protocol"] == protocol]
    needed = size_needed(sizes, found, replicates, derive_rng(config.seed, "size needed"))
    return {"protocol": protocol, "power": GOAL, **asdict(needed)}


def _counts(records: list[Record], key: str) -> list[Record]:
    cell = ("protocol", "n", "scenario", key)
    counts = Counter(tuple(record[k] for k in cell) for record in records if key in record)
    return [dict(zip(cell, c, strict=True), replicates=n) for c, n in sorted(counts.items())]


def _ranking(records: list[Record], power: list[Record], config: Config) -> list[Record]:
    """Protocols by the goal, averaged over sizes; those that break their error rates come last."""
    sign = 1 if records[0]["higher_is_better"] else -1
    goal, other = ("power", "true_score")[:: 1 if config.simulation.goal == "power" else -1]
    gains: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if record["scenario"] == "effect":
            score, gain = record.get("true_score"), gains[record["protocol"]]
            gain["power"].append(record["found"])
            gain["true_score"].append(np.nan if score is None else sign * score)
    means = {name: {k: _finite(v)[0] for k, v in gain.items()} for name, gain in gains.items()}
    sound = {name: _sound([r for r in power if r["protocol"] == name], config) for name in gains}

    def standing(name: str) -> list[float]:
        values = (means[name][goal], means[name][other])
        return [sound[name], *(-np.inf if value is None else value for value in values)]

    order = sorted(gains, key=standing, reverse=True)
    rows = []
    for name in order:
        gap, error = _finite(np.subtract(gains[order[0]][goal], gains[name][goal], dtype=float))
        score = means[name]["true_score"]
        rows.append(
            {
                "protocol": name,
                "power": means[name]["power"],
                "true_score": None if score is None else sign * score,
                "keeps_error_rates": sound[name],
                "behind_best": gap,
                "behind_best_se": error,
            }
        )
    return rows


def _finite(values: Iterable[float]) -> tuple[float | None, float | None]:
    return mean_and_error(map(json_number, values))


def _sound(rows: list[Record], config: Config) -> bool:
    """Whether false findings and missed coverage stay within three standard errors of the limit."""
    alpha = 1 - config.inference.level
    limit = alpha + 3 * np.sqrt(alpha * (1 - alpha) / config.simulation.replicates)
    missed = [1 - row["coverage"] for row in rows if row["coverage"] is not None]
    return bool(max(missed + [row["false_findings"] or 0 for row in rows]) <= limit)


def _setting(facts: Record) -> str:
    params = ", ".join(f"{name} = {value}" for name, value in facts["params"].items())
    source = {"fitted": "a generator fitted to the non-test rows"}.get(
        facts["generator"], f"the generator {facts['generator']}"
    )
    return (
        f"The protocol ran on {facts['replicates']:,} samples at each size, from {source}"
        f"{f' ({params})' if params else ''}. Each ± is one Monte Carlo standard error."
    )


def _cell(row: Record, metric: str) -> str:
    def rate(name: str) -> str:
        return f"{row[name]:.1%} ± {100 * (row[f'{name}_se'] or 0):.1f}"

    clauses = [f"power is {rate('power')}"]
    if row["false_findings"] is not None:
        clauses.append(f"false findings are {rate('false_findings')}")
    if row["true_score"] is not None:
        clauses.append(
            f"the chosen model's true {inline(metric)} averages {sigfig(row['true_score'])}"
        )
        clauses.append(f"intervals hold it in {rate('coverage')}")
    return f"With {row['n']:,} rows, {'; '.join(clauses)}."


def _size(row: Record, named: bool) -> str:
    span = ""
    if row["low"] or row["high"]:
        low, high = (f"{row[end]:,}" if row[end] else None for end in ("low", "high"))
        span = f" (Monte Carlo interval {low or 'fewer'} to {high or 'many more'})"
    words = SIZE_WORDS[row["basis"]].format(n=row["n"], span=span)
    return f"For {row['protocol']}, {words}." if named else f"{words[0].upper()}{words[1:]}."


def _best(ranking: list[Record], goal: str) -> str:
    best, second = ranking[:2]
    gap, error = second["behind_best"], second["behind_best_se"]
    words = f"By mean {goal.replace('_', ' ')}, the best protocol is {best['protocol']}"
    if gap is not None and error is not None and second["keeps_error_rates"]:
        lead = f"{sigfig(gap, 2)} ± {sigfig(error, 2)}"
        words += f": it leads {second['protocol']} by {lead} on the same samples"
        words += ", which is within Monte Carlo error" * (gap <= 2 * error)
    if unsound := [row["protocol"] for row in ranking if not row["keeps_error_rates"]]:
        words += f". Error rates are too high for {', '.join(unsound)}"
    return f"{words}."
