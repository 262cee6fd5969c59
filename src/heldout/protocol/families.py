"""Settings grouped by the work that they can share."""

from collections.abc import Sequence

from heldout.learners import learner_for
from heldout.learners.algorithm import Algorithm, Setting
from heldout.learners.learner import DataShape
from heldout.protocol.grids import text

# A family's predictions are held together, and a family is never split over jobs.
MAX_FAMILY = 100
MAX_PREDICTIONS = 50_000_000


def group_settings(algorithm: Algorithm, settings: Sequence[Setting]) -> list[list[int]]:
    """Indices of settings that differ only in what the shortcut shares, in a fixed order."""
    learner = learner_for(algorithm)
    shared = learner.shortcut.shared if learner and learner.shortcut else ()
    groups: dict[str, list[int]] = {}
    for index, setting in enumerate(settings):
        steps, own = algorithm.parts(setting)
        key = text([steps, {name: value for name, value in own.items() if name not in shared}])
        groups.setdefault(key, []).append(index)

    def position(index: int) -> list[tuple[float, str]]:
        values = (settings[index].get(name) for name in shared)
        return [(v if isinstance(v, int | float) else 0, repr(v)) for v in values]

    return [sorted(groups[key], key=position) for key in sorted(groups)]


def families(algorithm: Algorithm, shape: DataShape) -> list[list[int]]:
    """The groups of the algorithm's own settings, cut to a size that one job can hold."""
    each = shape.validation_rows * shape.outputs * len(shape.target.columns)
    size = max(1, min(MAX_FAMILY, MAX_PREDICTIONS // each))
    return [
        group[start : start + size]
        for group in group_settings(algorithm, algorithm.settings)
        for start in range(0, len(group), size)
    ]
