"""Logistic regression's parameters, so that one config serves every version of scikit-learn.

Version 1.10 drops `penalty`, replaces `C` by its inverse `alpha`, and picks a solver that can do
L1 by itself.
"""

from math import inf

from heldout.errors import HeldoutError
from heldout.protocol.fitting.algorithm import Setting
from heldout.stats.predictions import Target

PENALTIES: dict[str, Setting] = {
    "l1": {"l1_ratio": 1},
    "l2": {"l1_ratio": 0},
    "elasticnet": {},
    "none": {"l1_ratio": 0, "C": inf},
}


def respelt(given: Setting, known: Setting, target: Target) -> Setting:
    """`known` holds the installed version's parameters with their defaults."""
    penalty = str(given.get("penalty", "elasticnet")).lower()
    if penalty not in PENALTIES:
        raise HeldoutError(f"{penalty!r} is no penalty.", f"Use one of {', '.join(PENALTIES)}.")
    given = {key: value for key, value in given.items() if key != "penalty"} | PENALTIES[penalty]
    if "C" in given and "alpha" in given:
        raise HeldoutError("`C` and `alpha` set the same penalty.", "Keep one.")
    other, own = ("C", "alpha") if "alpha" in known else ("alpha", "C")
    if other in given:
        value = given.pop(other)
        if not isinstance(value, int | float) or value < 0 or (other, value) == ("C", 0):
            raise HeldoutError(f"`{other}` cannot be {value!r}.", "Give a positive number.")
        given[own] = inverse(value)
    if known["solver"] != "auto" and given.get("solver", "auto") == "auto":
        two_classes = given.get("l1_ratio") == 1 and len(target.classes) == 2
        sparse = "liblinear" if two_classes else "saga"
        given["solver"] = sparse if given.get("l1_ratio") else "lbfgs"
    return given


def inverse(value: float) -> float:
    return 1 / value if value else inf
