# TEMPORARY: use heldout.learners.learner_for.
from types import SimpleNamespace

from heldout.config.registries import TASKS
from heldout.learners import LEARNERS

PRESETS = {
    name: SimpleNamespace(
        capacity=learner.capacity,
        estimator=lambda task, learner=learner: learner.estimators.get(TASKS[task].estimator_type),
    )
    for name, learner in LEARNERS.items()
}
