"""A competitor with everything settled: all that its sweep and its refit need to know."""

from dataclasses import dataclass, field
from typing import Any

from heldout.config.algorithms import Calibration, Preprocess, Rule

Setting = dict[str, Any]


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
