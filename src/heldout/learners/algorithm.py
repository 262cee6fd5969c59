"""A competitor with everything settled: all that its sweep and its refit need to know."""

import re
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from heldout.config.algorithms import Calibration, Preprocess, Rule
from heldout.errors import HeldoutError, suggest
from heldout.learners.adjustment import UNADJUSTED, Adjustment

Setting = dict[str, Any]
# `{import: module.object}` is how a config names an object as a value.
IMPORT = "import"
ENSEMBLE = "heldout.protocol.fitting.average.WeightedAverage"


class MissingRuntimeError(HeldoutError):
    """A fault of the machine, so the study goes on without that algorithm."""


@dataclass(frozen=True)
class Step:
    name: str
    estimator: str
    params: Setting


@dataclass(frozen=True)
class Policy:
    """`costs` goes by true class, then by predicted class.

    Before that, a model that `recalibrates`, or whose classes are to suit the metric `suits`, is
    adjusted by its sweep's held-out predictions.
    """

    rule: Rule = "most_probable"
    threshold: float | None = None
    metric: str = "balanced_accuracy"
    costs: tuple[tuple[float, ...], ...] = ()
    calibration: Calibration = "none"
    folds: int = 5
    recalibrates: bool = False
    suits: str = ""

    def without_learning(self) -> "Policy":
        """Only costs and a fixed threshold remain."""
        fixed = Policy(self.rule, self.threshold, self.metric, self.costs, folds=self.folds)
        return Policy() if self.tunes_threshold else fixed

    @property
    def tunes_threshold(self) -> bool:
        return self.rule == "threshold" and self.threshold is None


@dataclass(frozen=True)
class Algorithm:
    """`estimator` is an import path, empty for a score `column`. `settings` are as typed.

    `own_grid` says that they are the user's and not a preset's. `by_brier` ranks them by the
    Brier score instead of the primary metric.
    `seed` is this algorithm's own; `gap` is the span in time that inner splits leave unused.
    `objects` holds the Python objects given to `compare`, by the text that stands for each in the
    other fields. In a workflow it is empty, so the algorithm can be stored as JSON.
    `adjustment`, and an ensemble's `members` with one setting each, are known after the sweep.
    """

    name: str
    estimator: str
    params: Setting = field(default_factory=dict)
    settings: tuple[Setting, ...] = ({},)
    search: str = "grid"
    preprocess: Preprocess = "standard"
    steps: tuple[Step, ...] = ()
    policy: Policy = Policy()
    preset: str | None = None
    own_grid: bool = False
    column: str | None = None
    scale_target: bool = False
    seed: int = 0
    gap: float = 0.0
    objects: dict[str, Any] = field(default_factory=dict)
    by_brier: bool = False
    adjustment: Adjustment = UNADJUSTED
    members: "tuple[Algorithm, ...]" = ()

    @property
    def is_ensemble(self) -> bool:
        """Its one setting then holds the members' weights."""
        return self.estimator == ENSEMBLE

    def parts(self, setting: Setting) -> tuple[list[Setting], Setting]:
        """The parameters of each step, and those of the estimator, under one setting."""
        steps = {step.name: dict(step.params) for step in self.steps}
        own = dict(self.params)
        for key, value in setting.items():
            step, _, parameter = key.replace("__", ".", 1).partition(".")
            if step in steps and parameter:
                steps[step][parameter] = value
            else:
                own[key] = value
        return list(steps.values()), own

    def source(self, name: str) -> Any:
        """The class or object that an estimator's name stands for."""
        return self.objects[name] if name in self.objects else load(name)

    def value(self, typed: Any) -> Any:
        """A parameter's value, with the objects that it names in place."""
        if isinstance(typed, dict):
            if typed.keys() == {IMPORT}:
                return load(typed[IMPORT])
            return {key: self.value(item) for key, item in typed.items()}
        if isinstance(typed, list | tuple):
            return type(typed)(map(self.value, typed))
        return self.objects.get(typed, typed) if isinstance(typed, str) else typed


def load(path: str) -> Any:
    module_name, _, name = str(path).replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
    except Exception as error:
        if re.search(r"libg?omp|OpenMP|vcomp", str(error)):
            raise MissingRuntimeError(
                f"{module_name} cannot be loaded without an OpenMP runtime.",
                "Install one: `brew install libomp` on macOS, or `apt install libgomp1`.",
            ) from None
        raise HeldoutError(
            f"{path} cannot be imported: {error}",
            "Write it as `module.Class` or `module.object`; install the module, or put its file "
            "in the study.",
        ) from None
    if not hasattr(module, name):
        public = [key for key in dir(module) if not key.startswith("_")]
        raise HeldoutError(f"{module_name} has no {name!r}.", suggest(name, public))
    return getattr(module, name)
