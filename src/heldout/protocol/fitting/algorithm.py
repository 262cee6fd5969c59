# TEMPORARY: import these from heldout.learners.algorithm.
from heldout.learners.algorithm import Algorithm, Setting

__all__ = ["Algorithm", "Setting"]
