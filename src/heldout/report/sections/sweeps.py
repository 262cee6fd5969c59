"""How each algorithm's setting was chosen."""

import math
from collections import Counter
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from heldout.display.blocks import Block, Chart, ChartData, Listing, Tag, Text
from heldout.display.plots import dots, name_columns
from heldout.display.style import GREY, INK, MARKERS
from heldout.display.words import capital
from heldout.protocol.choices import Sweep
from heldout.report.facts import Facts, kind_of, slugs, without_folders
from heldout.stats import numbers
from heldout.stats.arrays import Array
from heldout.stats.numbers import MISSING

MOST_LINES = 6
MOST_DOTS = 300
MOST_MESSAGES = 3
DROPPED = {
    "halving": " Halving dropped the grey ones, scored on a share of the rows.",
    "race": " The race dropped the grey ones, scored on fewer folds.",
}


def blocks(facts: Facts) -> list[Block]:
    sweeps = facts.outcome.selection.sweeps
    names = slugs(list(sweeps))
    charts = [
        Chart(
            f"sweep-{names[name]}",
            f"Sweep of {name}",
            _caption(facts, sweep),
            partial(_plot, facts, sweep),
            0.45,
        )
        for name, sweep in sweeps.items()
        if len(sweep.candidates) > 1 and (best := facts.best(name)) and best.score is not None
    ]
    where = "on all rows, for the final model" if facts.nested else "without any test row"
    text = f"Every setting was scored by its {facts.label} {facts.chosen_on}, {where}."
    if charts:
        text += " A ring marks each algorithm’s best setting. Each plot has its own vertical scale."
    return [Text(text), *charts, _overview(facts), *_troubles(facts)]


def _caption(facts: Facts, sweep: Sweep) -> str:
    text = f"Best of {len(sweep.candidates):,}: {facts.setting(sweep.algorithm)}."
    if any(candidate.share < 1 for candidate in sweep.candidates):
        text += DROPPED[sweep.search]
    if any(candidate.brier is not None for candidate in sweep.candidates):
        text += " The Brier score, which is steadier, ranked the settings."
    if len(sweep.candidates) > MOST_DOTS:
        text += f" {MOST_DOTS} are drawn, evenly from worst to best."
    if unscored := sum(candidate.score is None for candidate in sweep.candidates):
        text += f" Crosses along the bottom mark {numbers.count(unscored, 'setting')} that failed."
    return text


def _overview(facts: Facts) -> Listing:
    rows: list[list[str | Tag]] = []
    for name, sweep in facts.outcome.selection.sweeps.items():
        failed = f"{sum(sweep.failures.values()):,}"
        if sweep.best is None:
            failed += ", so not tested"
        size, kind = f"{len(sweep.candidates):,}", kind_of(sweep)
        tried = "; ".join(f"{key}: {_span(given)}" for key, given in _by_parameter(sweep).items())
        tried = facts.setting(name) if sweep.is_ensemble else tried
        rows.append([facts.tag(name), kind, without_folders(tried) or MISSING, size, failed])
    left_out = facts.outcome.left_out.items()
    note = " ".join(f"Not run: {name} ({reason.rstrip('.')})." for name, reason in left_out)
    header = ["Algorithm", "Estimator", "Values", "Settings", "Failed fits"]
    return Listing("What was tried", header, rows, note)


def _by_parameter(sweep: Sweep) -> dict[str, list[Any]]:
    keys = dict.fromkeys(key for candidate in sweep.candidates for key in candidate.params)
    return {key: [candidate.params.get(key) for candidate in sweep.candidates] for key in keys}


def _span(values: list[Any]) -> str:
    if _numeric(values) and len(set(values)) > 4:
        return f"{numbers.setting(min(values))} to {numbers.setting(max(values))}"
    return numbers.listed(dict.fromkeys(map(numbers.setting, values)), last="or")


def _troubles(facts: Facts) -> list[Block]:
    rows: list[list[str | Tag]] = []
    sweeps = facts.outcome.selection.sweeps
    for name, sweep in sweeps.items():
        for kind, messages in (("failed", sweep.failures), ("warned", sweep.warnings)):
            for message, fits in Counter(messages).most_common(MOST_MESSAGES):
                rows.append(
                    [facts.tag(name), Tag(kind), f"{fits:,}", without_folders(message)[:400]]
                )
    folded = not any(sweep.failures for sweep in sweeps.values())
    header = ["Algorithm", "Outcome", "Fits", "Message"]
    note = f"Up to {MOST_MESSAGES} messages of each kind for each algorithm, the commonest first."
    return [Listing("Fits that failed or warned", header, rows, note, folded)] if rows else []


def _plot(facts: Facts, sweep: Sweep, ax: Axes) -> ChartData:
    """The parameter with the most values runs along x; each mix of the others is a line."""
    candidates, colour, best = sweep.candidates, facts.colours[sweep.algorithm], sweep.best or 0
    values = _by_parameter(sweep)
    texts = {key: [without_folders(numbers.setting(v)) for v in values[key]] for key in values}
    varied = [key for key in values if len(set(texts[key])) > 1]
    along = max(varied, key=lambda k: (len(set(texts[k])), _numeric(values[k])), default=None)
    x = (
        np.arange(1.0, len(candidates) + 1)
        if along is None
        else _x(values[along], texts[along], ax)
    )
    y = np.array([candidate.score for candidate in candidates], dtype=float)
    others = [key for key in varied if key != along]
    series = np.array([", ".join(f"{k}={texts[k][i]}" for k in others) for i in range(len(x))])
    whole = np.array([candidate.share == 1 for candidate in candidates])
    dots(ax, x[best], y[best], INK, hollow=True, markersize=10)
    dropped = _some(np.flatnonzero(~whole))
    dots(ax, x[dropped], y[dropped], GREY, markersize=2.5, alpha=0.5)
    _lines(x[whole], y[whole], series[whole], colour, ax)
    if np.isnan(y).any():
        floor = np.nanmin(y) - 0.12 * (np.nanmax(y) - np.nanmin(y) or abs(y[best]) or 1)
        failed = _some(np.unique(x[np.isnan(y)]))
        dots(ax, failed, np.full(len(failed), floor), INK, "x", label="failed")
    ax.set(xlabel=along or "Setting", ylabel=capital(facts.metric.label), ymargin=0.08)
    ax.set_title(sweep.algorithm)
    table = {f"param_{key}": texts[key] for key in values}
    return table | {"score": y, "best": np.arange(len(y)) == best}


def _numeric(values: list[Any]) -> bool:
    return all(type(value) in (int, float) and math.isfinite(value) for value in values)


def _x(values: list[Any], texts: list[str], ax: Axes) -> Array:
    """Each value's position, on an axis that is set up to suit them."""
    if _numeric(values) and len(set(values)) > 3:
        if min(values) > 0 and max(values) >= 20 * min(values):
            ax.set_xscale("log")
        return np.array(values, dtype=float)
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    name_columns(ax, list(places))
    return np.array([places[text] for text in texts], dtype=float)


def _lines(x: Array, y: Array, series: Array, colour: str, ax: Axes) -> None:
    names = list(dict.fromkeys(series.tolist()))
    if len(names) > MOST_LINES or len(x) > MOST_DOTS:
        shown = _some(np.argsort(y, kind="stable")[: np.isfinite(y).sum()])
        dots(ax, x[shown], y[shown], colour, markersize=3, alpha=0.6)
        return
    for name, (marker, hollow) in zip(names, product(MARKERS, (False, True)), strict=False):
        rows = np.flatnonzero(series == name)
        rows = rows[np.argsort(x[rows], kind="stable")]
        look: Any = {"linestyle": "dotted", "mfc": "white"} if hollow else {"mew": 0}
        ax.plot(x[rows], y[rows], c=colour, lw=0.9, marker=marker, ms=3.6, label=name, **look)


def _some(ordered: Array) -> Array:
    """Evenly spaced, with both ends."""
    return ordered.take(np.linspace(0, len(ordered) - 1, min(len(ordered), MOST_DOTS)).astype(int))
