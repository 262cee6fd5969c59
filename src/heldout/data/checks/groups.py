"""Rows that belong together although the config does not say so.

A split by rows is biased where a model can recognise a row's group, and the group tells the
outcome. The method is our own; docs/checks.md gives its rules and how often they err.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import log

import numpy as np

from heldout.data.checks.finding import CheckInput, CheckResult, Question
from heldout.data.checks.likeness import Excess, Groups, Lines, RankedRows, clumped
from heldout.data.columns import FEW_VALUES
from heldout.data.names import listing
from heldout.data.table import Grouping, Table

# Shares of the rows whose nearest neighbour is a related row, above chance.
RECOGNISED, SOMEWHAT_RECOGNISED, IN_ORDER = 0.3, 0.1, 0.4
# Correlations of the outcome within a group.
SHARED, MOSTLY_SHARED, FIXED = 0.3, 0.75, 0.98
BEYOND_FEATURES = 0.3
MANY_GROUPS = 10
_FEWEST_ROWS, _END_COLUMNS, _EXAMINED = 16, 60, 6


@dataclass(frozen=True)
class Dependence:
    """`rows` says which belong together and `fix` holds the `data` keys that keep them so.

    If any is `grave`, the one with the highest `merit` is offered: about the share of nearest
    neighbours that it keeps together.
    """

    rows: str
    evidence: str
    fix: dict[str, object] = field(default_factory=dict)
    grave: bool = True
    merit: float = 0


def undeclared_group(given: CheckInput) -> CheckResult:
    table, data = given.rows, given.config.data
    if data.group is False and not data.group_rows:
        return CheckResult("skipped", "The config says that there are no groups.")
    # Rows that stay together anyway count once.
    units = table.take(np.sort(np.unique(table.units.ids, return_index=True)[1]))
    grouped = table.units.kind == "group" and len(units) < 0.95 * len(table)
    found = find_dependence(units) if len(units) >= _FEWEST_ROWS else None
    if grouped:
        kept = f"The rows of each of {len(units):,} groups outside the test part stay together."
        if not (found and found.grave and found.fix.get("group")):
            return CheckResult("passed", kept)
        return CheckResult("failed", f"{kept} {_finding(found)} {_remedy(found.fix)}")
    if not found and table.units.kind == "group":
        fact = "`data.group` gives nearly every row a group of its own, so it keeps none together."
        return CheckResult(
            "failed", f"{fact} If part of it names the subject, set `group_pattern`."
        )
    if not found:
        return CheckResult("passed", "Neither a column nor the values show groups of rows.")
    if found.grave and table.units.time is None:
        message = f"{_finding(found)} Split by row, a model would be tested on groups it has seen."
        return CheckResult("failed", message, offer(found.fix))
    otherwise = "If the rows are independent, set `data.group: false`."
    return CheckResult("failed", f"{_finding(found)} {_remedy(found.fix)} {otherwise}")


def offer(fix: dict[str, object]) -> Question:
    text = "Keep them together?" if fix else "Does each subject have several rows?"
    independent = "If the rows are independent, or the model is meant for these same groups"
    return Question(text, _remedy(fix), independent, fix, yes_accepts=False)


def _finding(found: Dependence) -> str:
    return f"{found.rows} {'' if found.grave else 'may '}belong together: {found.evidence}."


def _remedy(fix: dict[str, object]) -> str:
    keys = [f"`{key}: {json.dumps(value, ensure_ascii=False)}`" for key, value in fix.items()]
    column = "a column of subjects as `data.group`, or of times as `data.time`"
    if not fix:
        return f"If so, add {column}."
    better = f" Better, add {column}." if "group_rows" in fix else ""
    return f"To keep them together, set {' and '.join(keys)} under `data`.{better}"


def find_dependence(table: Table) -> Dependence | None:
    rows = RankedRows(table)
    lines = Lines(rows)
    candidates = [
        (grouping, groups)
        for grouping in (*table.groupings, *_columns(table), *_steady_columns(rows, lines))
        if len(groups := Groups(rows, grouping.codes)) >= 4
        and groups.sizes.max() <= len(rows) / 3
        and len(groups.pairs[0]) >= max(8, len(rows) / 10)
    ]
    # Among more candidates, chance goes further.
    z = (2 * log(2000 * (1 + len(candidates)))) ** 0.5

    def promise(candidate: tuple[Grouping, Groups]) -> float:
        groups = candidate[1]
        near = groups.share_of(rows.neighbour).mean()
        return float(near + groups.own_outcome.share + groups.outcome.share / 2)

    candidates.sort(key=promise, reverse=True)
    found = [each for pair in candidates[:_EXAMINED] if (each := _by_column(lines, *pair, z))]
    if table.units.time is None and not any(each.grave and each.merit >= 1 for each in found):
        found += _by_lines(rows, lines)
    found += [
        Dependence(_described(g), "it is an identifier, and repeats", g.settings, grave=False)
        for g in table.groupings
        if g.identifier and len(np.unique(g.codes[g.codes >= 0])) <= (g.codes >= 0).sum() / 1.05
    ]
    best = max(found, key=lambda each: (each.merit, each.grave), default=None)
    if best and any(each.grave for each in found):
        return replace(best, grave=True)
    if share := clumped(rows):
        evidence = f"the outcomes of nearest neighbours correlate at {share:.2f}"
        return Dependence("Small clusters of rows", f"{evidence}, far above those around them")
    return best


def _by_column(lines: Lines, grouping: Grouping, groups: Groups, z: float) -> Dependence | None:
    rows, features = lines.rows, lines.rows.table.schema.features
    own = np.array([features[j].name in grouping.columns for j in rows.columns])
    plain = len(grouping.columns) == 1 and not (grouping.pattern or grouping.fill_down)
    feature = next((f for f in features if plain and f.name in grouping.columns), None)
    outcome, classes = groups.outcome, len(rows.table.schema.target.classes)
    if len(groups) < max(MANY_GROUPS, classes + 2):
        # A few sites or treatments are ordinary, unless each has one outcome.
        needed = FIXED if len(groups) >= classes + 2 else np.inf
    else:
        # So is a category with many rows to each value, unless it says much.
        needed = MOSTLY_SHARED if feature and len(groups) ** 2 < len(rows) else SHARED
    near = groups.recognised(~own & (lines.unsorted | plain))
    recognised = near.reaches(RECOGNISED, 4)
    fixes = FIXED if feature and feature.categories else MOSTLY_SHARED
    grave = (
        (recognised and outcome.reaches(needed, 3))
        or (near.reaches(SOMEWHAT_RECOGNISED, 4) and outcome.reaches(max(needed, fixes), z))
        or (len(groups) >= MANY_GROUPS and _tells_outcome(groups, fixes, z))
    )
    if grave and own.any() and outcome.share < FIXED:
        # Cars with the same engine cost about the same, but so do any cars that are alike.
        grave = bool(own.all()) or groups.outcome_beyond_features(~own) >= BEYOND_FEATURES
    shared, fix = outcome.reaches(SHARED, 3), grouping.settings
    suspect = recognised and (needed == SHARED or (shared and needed < FIXED))
    if feature and not feature.categories:
        values = rows.table.x[groups.present, features.index(feature)]
        if (values != values.round()).any():  # a measurement, which a list leaves a feature
            suspect, fix = False, {"group": [feature.name]}
    if not (grave or suspect):
        return None
    share = float(groups.share_of(rows.neighbour).mean())
    facts = [f"{len(groups.present):,} rows outside the test part fall in {len(groups):,} groups"]
    facts += [f"{share:.0%} of rows are most like one of their own group"] * (near.z >= 4)
    facts += [_outcome(outcome)] * shared
    # Of two that hold the same neighbours, one column is plainer, and small groups cost less.
    merit = share + outcome.share / 4 + 0.02 * (plain + len(groups) / len(rows))
    return Dependence(_described(grouping), "; ".join(facts), fix, grave, merit * shared)


def _tells_outcome(groups: Groups, level: float, z: float) -> bool:
    """Whether the code alone gives the outcome, and not by its size or its place in the file."""
    return groups.outcome.reaches(level, z) and groups.own_outcome.reaches(0.5, z)


def _by_lines(rows: RankedRows, lines: Lines) -> Iterator[Dependence]:
    outcome = rows.outcome_likeness(lines.apart(1))
    if not outcome.reaches(SHARED, 3):
        return
    widest = max(2, len(rows) // 30)
    for window in sorted({min(each, widest) for each in (2, 6, 20, 100, widest)}):
        near, nearest = lines.recognised(window)
        if near.reaches(IN_ORDER, 4):
            if lines.outcome_beyond_features(len(rows) // 10) < BEYOND_FEATURES:
                return
            close = nearest != rows.queries
            a, b = rows.table.row[rows.queries[close]] - 1, rows.table.row[nearest[close]] - 1
            # Subjects with equally many rows show as blocks that no neighbours straddle.
            sizes = np.arange(2, max(3, len(rows) // 8))[:1000]
            whole = (a[:, None] // sizes == b[:, None] // sizes).mean(axis=0) >= 0.98
            size = int(sizes[whole.argmax()] if whole.any() else rows.table.row.max() // 15)
            evidence = f"{close.mean():.0%} of rows are most like one a few lines away"
            yield Dependence(
                f"Every {size} consecutive rows" if whole.any() else "Rows on nearby lines",
                f"{evidence}; {_outcome(outcome)}",
                {"group_rows": max(size, 2)},
                merit=close.mean() + outcome.share / 5 - 0.1 if whole.any() else RECOGNISED,
            )
            return


def _columns(table: Table) -> Iterator[Grouping]:
    """The features whose values repeat. In a wide table, codes are text or stand at an end."""
    features = table.schema.features
    ends = {*range(_END_COLUMNS), *range(len(features) - _END_COLUMNS, len(features))}
    texts = [j for j, feature in enumerate(features) if len(feature.categories) >= 4]
    for j in sorted({*texts[: 2 * _END_COLUMNS], *ends} & {*range(len(features))}):
        values, codes = np.unique(column := table.x[:, j], return_inverse=True)
        if 4 <= len(values) <= 0.9 * len(table):
            yield Grouping((features[j].name,), np.where(np.isnan(column), -1, codes))


def _steady_columns(rows: RankedRows, lines: Lines) -> Iterator[Grouping]:
    """Columns that stay the same from line to line, as a subject's age and sex do, taken together.

    The factors of an experiment do so too, but there each level meets equally many of the others.
    """
    a, b = rows.x[:-1][:5000], rows.x[1:][:5000]
    by_chance = (a == b).mean(axis=0)
    steady = lines.unsorted & (lines.unchanged - by_chance >= 0.35 * (1 - by_chance))
    columns = np.flatnonzero(steady & (by_chance < 0.9))
    columns = columns[np.argsort(by_chance[columns])][:4]
    if not 2 <= len(columns) < len(rows.columns) or rows.distinct[columns[0]] <= FEW_VALUES:
        return
    combinations, codes = np.unique(rows.x[:, columns], axis=0, return_inverse=True)
    met = np.unique(combinations[:, 0], return_counts=True)[1]
    if met.min() < 0.7 * met.max():
        features = rows.table.schema.features
        yield Grouping(tuple(features[j].name for j in rows.columns[columns]), codes)


def _described(grouping: Grouping) -> str:
    names = listing(list(map(repr, grouping.columns)))
    if pattern := grouping.pattern:
        part = "prefix" if pattern.startswith(("(.*", "^((", "^(\\")) else "part"
        return f"Rows that share a {part} of {names}"
    if grouping.fill_down:
        return f"Rows that share {names}, with its blanks filled down,"
    return f"Rows that share {names}"


def _outcome(outcome: Excess) -> str:
    if outcome.share == 1:
        return "they always have the same outcome"
    return f"their outcomes correlate at {outcome.share:.2f}"
