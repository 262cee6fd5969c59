"""The best setting of each algorithm, and the chosen algorithm.

Scores that agree to twelve digits tie. Tied settings are ordered from the simplest to the most
flexible and the middle one is taken, since the ends of a plateau are next to worse settings.
Of tied algorithms the simplest is taken, then the first by name. The config's order plays no part.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum, inf
from typing import Any

import numpy as np
from scipy.special import stdtrit

from heldout.data.checks import Check
from heldout.errors import HeldoutError
from heldout.learners import LEARNERS
from heldout.learners.algorithm import Algorithm, Setting
from heldout.protocol.choices import Candidate, Selection, Sweep
from heldout.protocol.grids import text
from heldout.protocol.trials import Trial
from heldout.stats.metrics import Metric
from heldout.stats.predictions import BASELINE

TIES = (
    "Of settings with equal scores, the middle one in order of flexibility was taken; "
    "of algorithms with equal scores, the simplest."
)
# Widening a grid is impossible or pointless past these values, and for these parameters.
NATURAL_ENDS = (0, 1)
COUNTS = ("n_neighbors", "min_samples_leaf", "max_depth", "k", "n_components", "degree")
WITHOUT_EDGES = ("random_state", "l1_ratio", "p", "max_features", "subsample", "length_scale")
# Whether a larger value makes a model more flexible (1) or less (-1).
FLEXIBILITY = {
    **dict.fromkeys(("k", "n_components", "C", "gamma", "degree", "hidden_layer_sizes"), 1),
    **dict.fromkeys(("alpha", "n_neighbors", "min_samples_leaf", "l2_regularization"), -1),
    **dict.fromkeys(("max_depth", "max_leaf_nodes", "learning_rate"), 1),
    **dict.fromkeys(("num_leaves", "depth", "relevance_rounds"), 1),
    **dict.fromkeys(("max_iter", "n_estimators"), 1),
}


def rank(algorithm: Algorithm, trials: Sequence[Trial], metric: Metric) -> Sweep:
    trials = sorted(trials, key=lambda trial: (trial.setting, trial.split))
    by_setting = defaultdict(list)
    for trial in trials:
        by_setting[trial.setting].append(trial)
    whole = {index: found for index, found in by_setting.items() if found[0].share == 1}
    order = ranked(algorithm, whole, metric)
    fitted = [index for index, found in whole.items() if not any(t.failure for t in found)]
    return Sweep(
        algorithm.name,
        algorithm.estimator or f"column {algorithm.column}",
        tuple(_candidate(algorithm, index, found) for index, found in by_setting.items()),
        next(iter(order or fitted), None),
        _grouped(trial.failure for trial in trials if trial.failure),
        _grouped(warning for trial in trials for warning in trial.warnings),
        algorithm.search,
        algorithm.own_grid,
        algorithm.preprocess,
        algorithm.preset,
    )


def ranked(
    algorithm: Algorithm, trials: Mapping[int, Sequence[Trial]], metric: Metric
) -> list[int]:
    """The settings that could be scored, best first; by a stand-in if none has the metric."""
    merits = {i: fsum(each) / len(each) for i, each in split_merits(trials, metric).items()}
    if not merits:
        for index, found in trials.items():
            values = [trial.stand_in for trial in found if trial.stand_in is not None]
            if values and not any(trial.failure for trial in found):
                merits[index] = fsum(values) / len(values)
    ties = defaultdict(list)
    for index, merit in merits.items():
        ties[_rounded(merit)].append(index)
    order = []
    for _, tied in sorted(ties.items(), reverse=True):
        if len(tied) > 1:
            tied.sort(
                key=lambda i: (flexibility(algorithm.settings[i]), text(algorithm.settings[i]))
            )
        middle = (len(tied) - 1) / 2
        order += [tied[i] for i in sorted(range(len(tied)), key=lambda i: abs(i - middle))]
    return order


def split_merits(trials: Mapping[int, Sequence[Trial]], metric: Metric) -> dict[int, list[float]]:
    """For each setting with a score, what ranks it on each split; higher is better."""
    sign = 1 if metric.higher_is_better else -1
    scored = {index: found for index, found in trials.items() if _mean(found) is not None}
    if all(trial.brier is not None for found in scored.values() for trial in found):
        return {i: [-(trial.brier or 0) for trial in found] for i, found in scored.items()}
    return {i: [sign * (t.score or 0) for t in f if not t.skipped] for i, f in scored.items()}


def flexibility(setting: Setting) -> tuple[float, ...]:
    """A key that sorts settings from the simplest to the most flexible."""
    values = {key.replace("__", ".").rpartition(".")[2]: setting[key] for key in sorted(setting)}
    return tuple(sign * _size(values.get(name, 0)) for name, sign in FLEXIBILITY.items())


def _size(value: Any) -> float:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return inf if value is None else value if isinstance(value, int | float) else 0


def _mean(trials: Sequence[Trial]) -> float | None:
    """Every setting is averaged over the same splits: all on which the metric exists."""
    scores = [trial.score for trial in trials if not trial.skipped]
    if not scores or None in scores:
        return None
    return fsum(score or 0 for score in scores) / len(scores)


def _rounded(score: float) -> float:
    return float(f"{score:.12g}")


def _candidate(algorithm: Algorithm, index: int, trials: Sequence[Trial]) -> Candidate:
    score = _mean(trials)
    reasons = [t.failure or t.reason for t in sorted(trials, key=lambda trial: trial.skipped)]
    reason = next(filter(None, reasons), None) if score is None else None
    scores = tuple(trial.score for trial in trials)
    briers = [trial.brier for trial in trials if trial.brier is not None]
    brier = fsum(briers) / len(briers) if len(briers) == len(trials) else None
    return Candidate(algorithm.settings[index], score, scores, reason, trials[0].share, brier)


def _grouped(messages: Iterable[str]) -> dict[str, int]:
    """Messages that differ only in their numbers count as one, under the first of them."""
    examples: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for message, count in sorted(Counter(messages).items()):
        counts[examples.setdefault(re.sub(r"\d[\d.e+-]*", "", message), message)] += count
    return dict(counts.most_common())


def select(sweeps: Sequence[Sweep], metric: Metric) -> Selection:
    """The baseline is what the chosen model is tested against, so it is never chosen itself."""
    rivals = [found for found in sweeps if found.algorithm != BASELINE]
    sign = -1 if metric.higher_is_better else 1
    entries = [
        (_rounded(sign * score), simplicity(found), found.algorithm)
        for found in rivals
        if found.best is not None and (score := found.candidates[found.best].score) is not None
    ]
    if not entries:
        raise _nothing_to_choose(rivals, metric)
    by_name = {found.algorithm: found for found in sweeps}
    order = [name for _, _, name in sorted(entries)]
    leader, alpha = by_name[order[0]], 0.05 / max(1, len(order) - 1)
    standing = (name for name in order if _stands(by_name[name], leader, sign, alpha))
    return Selection(metric.name, by_name, next(standing, order[0]))


def _stands(ensemble: Sweep, leader: Sweep, sign: int, alpha: float) -> bool:
    """Whether it is an ensemble that the folds do not show to be worse, by a paired t-test.

    The best of many single scores owes more to luck than an average of models does, so
    `alpha` is corrected for their number.
    """
    if len(ensemble.members) < 2:
        return False
    own, best = (found.candidates[found.best or 0].split_scores for found in (ensemble, leader))
    pairs = zip(own, best, strict=True)
    gaps = np.array([sign * (a - b) for a, b in pairs if a is not None and b is not None])
    if len(gaps) < 2:
        return False
    error = gaps.std(ddof=1) / np.sqrt(len(gaps))
    return bool(gaps.mean() <= stdtrit(len(gaps) - 1, 1 - alpha) * error)


def simplicity(found: Sweep) -> int:
    """A score column comes first, then the presets in order, then others, then an ensemble."""
    if found.estimator.startswith("column "):
        return -1
    if found.preset and found.preset in LEARNERS:
        return [*LEARNERS].index(found.preset)
    if found.is_ensemble:
        return len(LEARNERS) + 1
    classes = [learner.estimators.values() for learner in LEARNERS.values()]
    return next((i for i, pair in enumerate(classes) if found.estimator in pair), len(classes))


def _nothing_to_choose(rivals: Sequence[Sweep], metric: Metric) -> HeldoutError:
    if all(found.best is None for found in rivals):
        return HeldoutError(
            f"Every setting failed to fit. {' '.join(_failures(rivals))}",
            "Correct the parameters that these messages name.",
        )
    reasons = (f"{f.algorithm}: {f.candidates[f.best or 0].reason}" for f in rivals)
    return HeldoutError(
        f"No algorithm could be scored by {metric.name} ({'; '.join(reasons)}).",
        "Choose another `selection.metric`, use fewer `selection.folds`, or get probabilities "
        "with `decision.calibration`.",
    )


def _failures(sweeps: Iterable[Sweep]) -> list[str]:
    return [
        f"{found.algorithm}, {count} fit{'s' * (count != 1)}: {message.rstrip('.')}."
        for found in sweeps
        for message, count in list(found.failures.items())[:3]
    ]


def selection_checks(selection: Selection) -> tuple[Check, ...]:
    sweeps = [found for _, found in sorted(selection.sweeps.items())]
    failures = " ".join(_failures(sweeps))
    fits = Check("failed_fits", "failed" if failures else "passed", failures or "No fit failed.")
    # Noise alone puts some preset at an edge in most studies; that matters if it was chosen.
    watched = [found for found in sweeps if found.own_grid or found.algorithm == selection.chosen]
    if all(len(found.candidates) < 3 for found in watched):
        return Check("grid_edge", "skipped", "No grid is large enough to have an edge."), fits
    if edges := [edge for found in watched for edge in _edges(found)]:
        message = f"Best at the edge of the grid: {'; '.join(edges)}. A wider `grid` may do better."
        return Check("grid_edge", "failed", message), fits
    names = ", ".join(found.algorithm for found in watched)
    return Check("grid_edge", "passed", f"No best setting is at its grid's edge ({names})."), fits


def _edges(found: Sweep) -> Iterator[str]:
    """Numeric parameters at the end of three or more values, where no other value does as well."""
    if found.best is None or (best := found.candidates[found.best]).score is None:
        return
    for key, value in sorted(best.params.items()):
        name = key.replace("__", ".").rpartition(".")[2]
        tried = [candidate.params.get(key, "") for candidate in found.candidates]
        numbers = sorted({v for v in tried if type(v) in (int, float)})
        if len(numbers) < 3 or name in WITHOUT_EDGES or type(value) not in (int, float):
            continue
        lowest = value == numbers[0] and value not in NATURAL_ENDS[: 1 + (name in COUNTS)]
        highest = value == numbers[-1] and None not in tried
        as_good = (
            c.score is not None and _rounded(c.score) == _rounded(best.score) and other != value
            for c, other in zip(found.candidates, tried, strict=True)
        )
        if (lowest or highest) and not any(as_good):
            yield f"{found.algorithm} with {key} = {value}, the {'lowest' if lowest else 'highest'}"
