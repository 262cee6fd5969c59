"""Features that give the answer away, as opposed to those that merely predict well."""

from dataclasses import dataclass

import numpy as np

from heldout.config.registries import COLUMN_KINDS
from heldout.data.checks.finding import CheckInput, CheckResult, Question
from heldout.data.names import listing
from heldout.data.table import Table
from heldout.stats.arrays import Array

# Shares of the target's variation. From the first of each pair a column is reported; from the
# second, a measurement would hardly do so well.
STRONG, PERFECT = 0.85, 0.98
NEARLY_EXACT, EXACT = 0.999, 0.9999
# A leak leaves at most this share of the error that all the other columns leave together.
STANDS_OUT = 1 / 3
FEW_CODES = 10
_ROWS, _CELLS, _TERMS = 20_000, 4_000_000, 30
_RIVAL_ROWS, _RIVAL_COLUMNS = 2_000, 300


@dataclass(frozen=True)
class Suspicion:
    """Columns, the `share` of the target that they explain, and whether that voids the study."""

    columns: tuple[str, ...]
    share: float
    grave: bool
    formula: str = ""


def target_leak(given: CheckInput) -> CheckResult:
    target = given.rows.schema.target
    if not (target.is_classification or target.is_regression):
        return CheckResult("skipped", "This task has no single value to give away.")
    if len(np.unique(given.rows.units.ids)) <= 10:
        return CheckResult("skipped", "There are too few independent rows to tell.")
    if not (found := find_leaks(given.rows)):
        return CheckResult("passed", "No column predicts the outcome almost perfectly.")
    if not (grave := [each for each in found if each.grave]):
        advice = "Put under `data.drop` whatever would not be known when predicting."
        return CheckResult("failed", f"{_described(found)} {advice}")
    columns = list(dict.fromkeys(name for each in grave for name in each.columns))
    these, them = ("these columns", "them") if len(columns) > 1 else ("this column", "it")
    question = Question(
        f"Will {these} be known at the time of prediction?",
        f"If not, put {them} under `data.drop`.",
        "If so",
        {"drop": columns},
    )
    return CheckResult("failed", _described(grave), question)


def _described(found: list[Suspicion]) -> str:
    alone = [f"{each.columns[0]!r} ({each.share:.0%})" for each in found if not each.formula]
    sentences = [f"The outcome is almost fully explained by {listing(alone)} alone."] * bool(alone)
    sentences += [
        f"The outcome is {each.formula} of {listing(list(map(repr, each.columns)))}."
        for each in found
        if each.formula
    ]
    return " ".join(sentences)


def find_leaks(table: Table) -> list[Suspicion]:
    # Rows come in the order of their hashes, so the first ones are a random sample.
    table = table.take(np.arange(min(len(table), np.clip(_CELLS // table.x.shape[1], 200, _ROWS))))
    targets = table.y.reshape(len(table), -1).T
    found = [suspicion for y in targets for suspicion in _alone(table, y)]
    if table.schema.target.is_regression:
        found += [suspicion for y in targets for suspicion in _formula(table, y)]
    found.sort(key=lambda each: (each.grave, each.share), reverse=True)
    return list({each.columns: each for each in reversed(found)}.values())[::-1]


def _alone(table: Table, y: Array) -> list[Suspicion]:
    """Columns that beat all others together. One is grave if by far, and if it looks derived.

    A code or a gap that follows the class, or a number that does so without exception, looks
    derived. So does a copy of a numeric target, also in bands.
    """
    x, names = table.x, [feature.name for feature in table.schema.features]
    share = _explained(x.T, y, table.units.ids, table.schema.target.is_regression)
    suspects = np.argsort(-share)[: min((share >= STRONG).sum(), _RIVAL_COLUMNS)].tolist()
    coded = [j for j in suspects if _is_coded(table, j, y)]
    derived = [j for j in suspects if share[j] >= PERFECT or j in coded]
    found: dict[int, bool] = {}
    for j in list(dict.fromkeys(derived + suspects))[: 3 * (len(names) > 1)]:
        # Two leaks would vouch for each other.
        ranks = _ranks(x[:, j])
        alike = [k for k in suspects if abs(np.corrcoef(ranks, _ranks(x[:, k]))[0, 1]) > PERFECT]
        alike += coded * (j in derived)
        others = _together(table, np.setdiff1d(np.arange(len(names)), alike), share, y)
        if share[j] > others + 0.03:
            grave = j in derived and bool(1 - share[j] < STANDS_OUT * (1 - others))
            found = dict.fromkeys(alike, grave) | found
    return [Suspicion((names[j],), float(share[j]), grave) for j, grave in found.items()]


def _is_coded(table: Table, column: int, y: Array) -> bool:
    values, ids = table.x[:, column], table.units.ids
    if table.schema.target.is_regression:
        return bool(_explained(y[None], np.nan_to_num(values), ids, False)[0] >= 0.97)
    few = len(np.unique(values)) <= FEW_CODES
    labels = not COLUMN_KINDS[table.schema.features[column].kind].is_numeric
    return few or labels or bool(_explained(np.isnan(values)[None], y, ids, False)[0] >= STRONG)


def _explained(columns: Array, y: Array, unit: Array, ordered: bool) -> Array:
    """The share of the variation of `y` that each column explains, by any function.

    With the rows sorted by the column, this compares how much neighbours' targets differ with how
    much any two do, as Chatterjee's (2021) coefficient does. Missing values sort together, and
    neighbours from one unit do not count.
    """
    _, code, counts = np.unique(y, return_inverse=True, return_counts=True)
    # With a handful of cases, one of many features sorts them together by chance.
    if len(y) - counts.max() < 3:
        return np.zeros(len(columns))
    order = np.argsort(columns, axis=1, kind="stable")
    apart = unit[order][:, 1:] != unit[order][:, :-1]
    if ordered:
        rank = _ranks(y)
        changes, usual = (np.diff(rank[order]) ** 2 * apart).sum(axis=1), 2 * rank.var()
    else:
        # Even a perfect column changes class between one class and the next.
        unavoidable = len(counts) - 1 if counts.min() >= 5 else 0
        changes = np.maximum(((np.diff(code[order]) != 0) & apart).sum(axis=1) - unavoidable, 0)
        usual = 1 - ((counts / len(y)) ** 2).sum()
    pairs = apart.sum(axis=1)
    return np.where(pairs >= 10, 1 - changes / np.maximum(pairs, 1) / usual, 0)


def _together(table: Table, columns: Array, alone: Array, y: Array) -> float:
    """The same share for a forest on these columns, judged on units that it did not see."""
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.model_selection import GroupKFold, cross_val_predict

    if not len(columns):
        return 0.0
    rows, columns = slice(_RIVAL_ROWS), columns[np.argsort(-alone[columns])[:_RIVAL_COLUMNS]]
    x, y = np.column_stack([_ranks(table.x[rows, j]) for j in columns]), y[rows]
    ordered = table.schema.target.is_regression
    y = _ranks(y) if ordered else (y[:, None] == np.unique(y)).astype(float)
    forest, unit = ExtraTreesRegressor(20, random_state=0), table.units.ids[rows]
    folds = GroupKFold(min(4, len(np.unique(unit))))
    predicted = cross_val_predict(forest, x, y, groups=unit, cv=folds)
    return float(1 - np.square(y - predicted).sum() / np.square(y - y.mean(axis=0)).sum())


def _ranks(values: Array) -> Array:
    _, code, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[code])


def _formula(table: Table, y: Array) -> list[Suspicion]:
    """Features of which a numeric target is a weighted sum, or a product or ratio."""
    features = table.schema.features
    numeric = np.array([COLUMN_KINDS[feature.kind].is_numeric for feature in features])
    usable = np.flatnonzero(numeric & (np.isnan(table.x).mean(axis=0) <= 0.2))
    tries = [("a weighted sum", usable, table.x[:, usable], y)]
    if (y > 0).all():
        usable = usable[~(table.x[:, usable] <= 0).any(axis=0)]
        tries.append(("a product or ratio", usable, np.log(table.x[:, usable]), np.log(y)))
    found = []
    for formula, columns, x, values in tries:
        terms, share = _forward_selection(x, values)
        if len(terms) > 1:
            names = tuple(features[j].name for j in sorted(columns[terms]))
            found.append(Suspicion(names, share, share >= EXACT, formula))
    return sorted(found, key=lambda each: -each.share)[:1]


def _forward_selection(x: Array, y: Array) -> tuple[list[int], float]:
    gaps = np.isnan(x)
    if (complete := ~gaps.any(axis=1)).sum() >= 50:
        x, y = x[complete], y[complete]
    else:
        x = np.where(gaps, np.nanmean(x, axis=0), x)
    if not x.shape[1] or not y.std():
        return [], 0
    x, y = _unit_length(x), _unit_length(y)
    rest, residual = x.copy(), y.copy()
    chosen: list[int] = []
    # Many steps among very many features would fit any target.
    for _ in range(min(_TERMS if x.shape[1] < len(y) / 2 else 4, x.shape[1], len(y) // 5)):
        lengths = np.einsum("ij,ij->j", rest, rest)
        gains = np.where(lengths > 1e-12, (residual @ rest) ** 2 / np.maximum(lengths, 1e-12), 0)
        best, left = int(gains.argmax()), residual @ residual
        if left < 1e-12 or gains[best] <= (left / 2 if left < 1 - NEARLY_EXACT else 0):
            break
        chosen.append(best)
        direction = rest[:, best] / np.sqrt(lengths[best])
        residual -= direction * (direction @ residual)
        rest -= np.outer(direction, direction @ rest)
    if (share := float(1 - residual @ residual)) < NEARLY_EXACT:
        return [], 0
    weights = np.linalg.lstsq(x[:, chosen], y)[0]
    return [j for j, weight in zip(chosen, weights, strict=True) if abs(weight) > 1e-3], share


def _unit_length(values: Array) -> Array:
    centred = values - values.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(length > 0, length, 1))
