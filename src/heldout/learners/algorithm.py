"""A competitor with everything settled: all that its sweep and its refit need to know."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from heldout.config.algorithms import Calibration, Preprocess, Rule
from heldout.errors import HeldoutError, suggest

Setting = dict[str, Any]
# `{import: module.object}` is how a config names an object as a value.
IMPORT = "import"


@dataclass(frozen=True)
class Step:
    name: str
    estimator: str
    params: Setting


@dataclass(frozen=True)
class Policy:
    """`costs` goes by true class, then by predicted class."""

    rule: Rule = "most_probable"
    threshold: float | None = None
    metric: str = "balanced_accuracy"
    costs: tuple[tuple[float, ...], ...] = ()
    calibration: Calibration = "none"
    folds: int = 5

    @property
    def tunes_threshold(self) -> bool:
        return self.rule == "threshold" and self.threshold is None


@dataclass(frozen=True)
class Algorithm:
    """`estimator` is an import path, empty for a score `column`. `settings` are as typed.

    `own_grid` says that they are the user's and not a preset's.
    `seed` is this algorithm's own; `gap` is the span in time that inner splits leave unused.
    `objects` holds the Python objects given to `compare`, by the text that stands for each in the
    other fields. In a workflow it is empty, so the algorithm can be stored as JSON.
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
        raise HeldoutError(
            f"{path} cannot be imported: {error}",
            "Write it as `module.Class` or `module.object`; install the module, or put its file "
            "in the study.",
        ) from None
    if not hasattr(module, name):
        public = [key for key in dir(module) if not key.startswith("_")]
        raise HeldoutError(f"{module_name} has no {name!r}.", suggest(name, public))
    return getattr(module, name)
