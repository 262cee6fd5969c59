"""The learners that go by a name: the presets of `algorithms`."""

from functools import cache

from heldout.learners.algorithm import Algorithm
from heldout.learners.learner import Learner
from heldout.registry import Registry

__all__ = ["LEARNERS", "Learner", "learner_for"]

# From the simplest to the most flexible: this order settles ties between algorithms.
LEARNERS: Registry[Learner] = Registry(
    "preset",
    {
        "linear": "heldout.learners.linear:LINEAR",
        "logistic": "heldout.learners.logistic:LOGISTIC",
        "ridge": "heldout.learners.ridge:RIDGE",
        "lasso": "heldout.learners.lasso:LASSO",
        "sgd": "heldout.learners.sgd:SGD",
        "spline": "heldout.learners.spline:SPLINE",
        "tree": "heldout.learners.tree:TREE",
        "knn": "heldout.learners.knn:KNN",
        "svm": "heldout.learners.svm:SVM",
        "kernel": "heldout.learners.kernel:KERNEL",
        "forest": "heldout.learners.forest:FOREST",
        "extra_trees": "heldout.learners.extra_trees:EXTRA_TREES",
        "boosting": "heldout.learners.boosting:BOOSTING",
        "lightgbm": "heldout.learners.boosters:LIGHTGBM",
        "xgboost": "heldout.learners.boosters:XGBOOST",
        "catboost": "heldout.learners.boosters:CATBOOST",
        "mlp": "heldout.learners.mlp:MLP",
    },
    instance_of="heldout.learners:Learner",
)


def learner_for(algorithm: Algorithm) -> Learner | None:
    """The algorithm's preset, or else the one that has its class (never a subclass)."""
    if algorithm.preset:
        return LEARNERS[algorithm.preset]
    if algorithm.column:
        return None
    source = algorithm.source(algorithm.estimator)
    cls = source if isinstance(source, type) else type(source)
    return _by_class().get((cls.__module__.partition(".")[0], cls.__name__))


@cache
def _by_class() -> dict[tuple[str, str], Learner]:
    """By package and class name, so that no estimator need be imported. The first one counts."""
    return {
        (path.partition(".")[0], path.rpartition(".")[2]): learner
        for learner in reversed([*LEARNERS.values()])
        for path in (*learner.estimators.values(), *learner.related)
    }
