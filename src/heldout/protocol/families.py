"""Settings grouped by the work that they can share."""

from heldout.protocol.costs import Shape
from heldout.protocol.fitting.algorithm import Algorithm
from heldout.protocol.fitting.classes import load
from heldout.protocol.grids import text
from heldout.protocol.shortcuts import shortcut_for

# A family's predictions are held together, and a family is never split over jobs.
MAX_FAMILY = 100
MAX_PREDICTIONS = 50_000_000


def families(algorithm: Algorithm, shape: Shape) -> list[list[int]]:
    """Indices into `algorithm.settings`, in an order that does not depend on the config's."""
    shortcut = None if algorithm.column else shortcut_for(load(algorithm.estimator))
    shared = shortcut.shared if shortcut else ()
    groups: dict[str, list[int]] = {}
    for index, setting in enumerate(algorithm.settings):
        steps, own = algorithm.parts(setting)
        key = text([steps, {name: value for name, value in own.items() if name not in shared}])
        groups.setdefault(key, []).append(index)

    def position(index: int) -> list[tuple[float, str]]:
        values = (algorithm.settings[index].get(name) for name in shared)
        return [(v if isinstance(v, int | float) else 0, repr(v)) for v in values]

    each = shape.new * shape.outputs * len(shape.target.columns)
    size = max(1, min(MAX_FAMILY, MAX_PREDICTIONS // each))
    ordered = [sorted(groups[key], key=position) for key in sorted(groups)]
    return [
        group[start : start + size] for group in ordered for start in range(0, len(group), size)
    ]
