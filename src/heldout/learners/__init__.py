"""The learners that go by a name."""

from heldout.protocol.fitting.algorithm import Algorithm
from heldout.protocol.presets import PRESETS, Preset


def learner_for(algorithm: Algorithm) -> Preset | None:
    same = (p for p in PRESETS.values() if algorithm.estimator in map(p.estimator, ("", "regression")))
    return next(same, None)
