"""What the test rows show (`Estimates`) and what may be claimed from it (`Verdicts`)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    """A value with its bounds. One that is undefined is None, and `reason` says why."""

    value: float | None
    low: float | None
    high: float | None
    method: str = ""
    reason: str | None = None


@dataclass(frozen=True)
class Significance:
    method: str
    statistic: float | None
    p: float


@dataclass(frozen=True)
class Comparison:
    """`a` minus `b` in the primary metric; `detectable` is the gap found with 80% power."""

    a: str
    b: str
    difference: Interval
    test: Significance
    detectable: float | None
    classical_tests: tuple[Significance, ...] = ()


@dataclass(frozen=True)
class Estimates:
    """Scores and uncorrected tests. They never depend on the ledger.

    Mappings go by algorithm, then (in `by_class`) by class or target, then by metric. `headline`
    is the chosen model's primary score or, when nested, that of choosing anew in each fold;
    `headline_test` is its test against chance. Classical tests are for reference: no verdict
    rests on them. `unit` is "row", "distinct row", "group" or "block of time".
    """

    metric: str
    level: float
    unit: str
    unit_count: int
    headline: Interval
    headline_test: Significance
    scores: dict[str, dict[str, Interval]]
    by_class: dict[str, dict[str, dict[str, Interval]]]
    simultaneous: dict[str, Interval]
    against_chance: dict[str, Significance]
    classical_tests: dict[str, tuple[Significance, ...]]
    comparisons: tuple[Comparison, ...]
    higher_is_better: bool = True


@dataclass(frozen=True)
class Claim:
    p_adjusted: float
    significant: bool


@dataclass(frozen=True)
class Verdicts:
    """Claims after correction. `comparisons` lines up with `Estimates.comparisons`."""

    best_on_test: str
    headline: Claim
    beats_baseline: dict[str, Claim]
    comparisons: tuple[Claim, ...]
    looks: int
    family: str
