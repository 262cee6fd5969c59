"""From the studies' records to rates, and to the tables of docs/calibration.md."""

import warnings

import numpy as np

COVERAGE, HEAVY_COVERAGE, FALSE_FINDINGS, WIDTH, WIDTH_UNITS = 0.93, 0.90, 0.05, 1.15, 500
SHOWN = {
    "accuracy": ("accuracy", "balanced_accuracy", "auroc", "log_loss"),
    "rmse": ("rmse", "r2", "pearson"),
}


def rates(records):
    """By metric: our coverage, the usual recipe's, and our mean width over the ideal one."""
    found = {}
    for metric in records[0]:
        error, low, high, *usual = np.array([record[metric] for record in records]).T
        with warnings.catch_warnings(action="ignore"):
            width = np.nanmean(high - low) / (3.92 * np.nanstd(error))
            found[metric] = _covered(low, high), _covered(*usual), width
    return found


def _covered(low, high):
    """Among the studies that gave an interval."""
    return np.mean(((low <= 0) & (high >= 0))[np.isfinite(low)])


def coverage_table(results, family):
    shown = SHOWN[family]
    lines = [["Data", "Test units", "Runs", *shown, "Lowest of all metrics"]]
    for cell, records in results:
        if cell.asks == "coverage" and family in records[0]:
            found = rates(records)
            lowest = min(found, key=lambda metric: found[metric][0])
            pairs = [f"{100 * found[m][0]:.1f} ({100 * found[m][1]:.0f})" for m in shown]
            lines.append([*_start(cell, records), *pairs, f"{100 * found[lowest][0]:.1f} {lowest}"])
    return _markdown(lines)


def width_table(results):
    lines = [["Data", "Primary metric", "Median of all metrics", f"Above {WIDTH}"]]
    for cell, records in results:
        if cell.asks == "coverage" and cell.test_units == WIDTH_UNITS:
            widths = {metric: found[2] for metric, found in rates(records).items()}
            primary = "rmse" if "rmse" in widths else "auroc"
            primary = "balanced_accuracy" if cell.name == "four classes" else primary
            wide = ", ".join(f"{m} {w:.3f}" for m, w in widths.items() if w > WIDTH) or "none"
            median = np.median(list(widths.values()))
            lines.append([cell.name, f"{widths[primary]:.2f}", f"{median:.2f}", wide])
    return _markdown(lines)


def findings_table(results):
    claims = ["Chosen model beats chance", "Any model does", "Any two differ", "Any of these"]
    lines = [["Data", "Test units", "Runs", *claims]]
    for cell, records in results:
        if cell.asks == "findings":
            ours, usual = (100 * found_rates(records, who) for who in ("ours", "usual"))
            pairs = [f"{a:.1f} ({b:.0f})" for a, b in zip(ours, usual, strict=True)]
            several = len(cell.algorithms) > 1
            lines.append([*_start(cell, records), pairs[0], *(pairs[1:] if several else "–" * 3)])
    return _markdown(lines)


def found_rates(records, who="ours"):
    made = np.array([record[who] for record in records])
    return np.append(made.mean(axis=0), made.any(axis=1).mean())


def shortfalls(results):
    lines = [["Data", "Test units", "Runs", "What", "Measured", "Target"]]
    for cell, records in results:
        start = _start(cell, records)
        if cell.asks == "coverage":
            target = HEAVY_COVERAGE if cell.name.startswith("heavy") else COVERAGE
            lines += [
                [*start, f"coverage of {metric}", f"{found[0]:.1%}", f"{target:.0%}"]
                for metric, found in rates(records).items()
                if found[0] < target
            ]
        elif cell.name.startswith(("noise", "six equal")):
            rate = found_rates(records)[3 if cell.name.startswith("noise") else 2]
            if rate > FALSE_FINDINGS:
                lines.append([*start, "false findings", f"{rate:.1%}", f"{FALSE_FINDINGS:.0%}"])
    return _markdown(lines) if lines[1:] else "None."


def render(results):
    """`results` pairs each cell with the records of the studies that ran."""
    sections = {
        "Coverage in classification": coverage_table(results, "accuracy"),
        "Coverage in regression": coverage_table(results, "rmse"),
        f"Width at {WIDTH_UNITS} test units": width_table(results),
        "Findings": findings_table(results),
        "Every rate that misses its target": shortfalls(results),
    }
    return "\n".join(f"### {title}\n\n{table}\n" for title, table in sections.items())


def _start(cell, records):
    name = cell.name if cell.method == "holdout" else f"{cell.name}, {cell.method}"
    return [name, f"{cell.test_units:,}", f"{len(records):,}"]


def _markdown(lines):
    head, *body = lines
    return "\n".join(f"| {' | '.join(line)} |" for line in [head, ["---"] * len(head), *body])
