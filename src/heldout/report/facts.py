"""What several sections need to know about a study, worked out once."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.data.checks import Check
from heldout.display.blocks import Tag
from heldout.display.style import palette
from heldout.display.words import inline
from heldout.protocol.choices import Candidate, Sweep
from heldout.protocol.outcome import Outcome
from heldout.stats.estimates import Claim, Comparison, Interval
from heldout.stats.metrics import Metric, metrics_for, primary_metric
from heldout.stats.numbers import count, percent, settings
from heldout.stats.predictions import BASELINE, Evaluation, Target


@dataclass(frozen=True)
class Facts:
    outcome: Outcome

    @property
    def target(self) -> Target:
        return self.outcome.development.table.schema.target

    @property
    def chosen(self) -> str:
        return self.outcome.selection.chosen

    @property
    def nested(self) -> bool:
        return self.outcome.config.selection.method == "nested"

    @property
    def level(self) -> str:
        return percent(self.outcome.estimates.level)

    @cached_property
    def metric(self) -> Metric:
        return primary_metric(self.outcome.estimates.metric, self.target)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each metric's name in print."""
        metrics = metrics_for(self.target, self.outcome.config.inference.metrics)
        return {metric.name: metric.label for metric in (*metrics, self.metric)}

    @property
    def label(self) -> str:
        return self.in_words(self.metric.name)

    def in_words(self, metric: str) -> str:
        """A metric's name inside a sentence: acronyms, people and users' names keep their case."""
        label = self.labels.get(metric, metric)
        return label if "." in metric else inline(label)

    def best(self, algorithm: str) -> Candidate | None:
        sweep = self.outcome.selection.sweeps[algorithm]
        return None if sweep.best is None else sweep.candidates[sweep.best]

    def setting(self, algorithm: str) -> str:
        best = self.best(algorithm)
        if best and self.outcome.selection.sweeps[algorithm].is_ensemble:
            return ", ".join(f"{name} {weight:.0%}" for name, weight in best.params.items())
        return without_folders(settings(best.params)) if best else ""

    @cached_property
    def colours(self) -> dict[str, str]:
        return palette(self.outcome.selection.sweeps)

    @cached_property
    def scores(self) -> dict[str, Interval]:
        """Primary test scores, from best to worst, with the baseline last."""
        estimates, sign = self.outcome.estimates, -1 if self.metric.higher_is_better else 1

        def place(item: tuple[str, Interval]) -> tuple[bool, bool, float, bool, str]:
            name, value = item[0], item[1].value
            return name == BASELINE, value is None, sign * (value or 0), name != self.chosen, name

        primary = {name: scores[estimates.metric] for name, scores in estimates.scores.items()}
        return dict(sorted(primary.items(), key=place))

    @cached_property
    def first_round(self) -> list[Evaluation]:
        """The evaluations in which each test row appears once."""
        evaluations = self.outcome.evaluations
        return [each for each in evaluations if each.repeat == evaluations[0].repeat]

    @property
    def test_rows(self) -> int:
        return sum(len(each.truth) for each in self.first_round)

    @cached_property
    def test_units(self) -> int:
        """Groups or distinct rows. Sorting hashes is much quicker than `np.unique`."""
        ids = np.sort(np.concatenate([each.units.ids for each in self.first_round]))
        return 1 + int(np.count_nonzero(np.diff(ids)))

    @cached_property
    def sample(self) -> str:
        """Such as "105 test rows from 15 groups"."""
        rows = count(self.test_rows, "row" if self.nested else "test row")
        units = self.test_units
        if self.first_round[0].units.kind == "group":
            return f"{rows} from {count(units, 'group')}"
        return rows if units == self.test_rows else f"{rows} ({units:,} distinct)"

    @property
    def chosen_on(self) -> str:
        development = self.outcome.development
        if development.is_holdout:
            return "on the holdout rows"
        forward = development.table.units.time is not None
        return f"by {development.folds}-fold {'forward-chaining ' * forward}cross-validation"

    @cached_property
    def checks(self) -> list[Check]:
        """The accepted ones first, then the failed ones."""
        checks = sorted(self.outcome.checks, key=lambda check: check.status)
        return [replace(check, message=without_folders(check.message)) for check in checks]

    @cached_property
    def pairs(self) -> list[tuple[Comparison, Claim]]:
        claims = self.outcome.verdicts.comparisons
        place = {name: place for place, name in enumerate(self.scores)}
        pairs = zip(self.outcome.estimates.comparisons, claims, strict=True)
        return sorted(pairs, key=lambda pair: (place[pair[0].a], place[pair[0].b]))

    def winner(self, comparison: Comparison, claim: Claim) -> str | None:
        """The better of the two, if they can be told apart."""
        difference = comparison.difference.value
        if not claim.significant or not difference:
            return None
        return comparison.a if (difference > 0) == self.metric.higher_is_better else comparison.b

    def detectable(self, comparison: Comparison) -> float | None:
        """None where it would exceed the metric's whole range."""
        low, high = self.metric.bounds
        gap = comparison.detectable
        return gap if gap and gap < high - low else None

    def tag(self, algorithm: str) -> Tag:
        remark = "chosen" if algorithm == self.chosen else ""
        return Tag(algorithm, self.colours[algorithm], remark)


def kind_of(sweep: Sweep) -> str:
    """The estimator's class without its module, or the column that stands in for one."""
    estimator = sweep.estimator
    return estimator if estimator.startswith("column ") else estimator.rpartition(".")[2]


def without_folders(text: str) -> str:
    """A message or a setting with each absolute path cut down to its file's name."""
    return re.sub(r"""(?<![\w:/.)])(?:[A-Za-z]:)?[/\\](?:[^\n/\\'",:]+[/\\])+""", "", text)


def slugs(names: list[str]) -> dict[str, str]:
    """For each name, a part of a file name that is safe and distinct on any file system."""
    taken: dict[str, str] = {}
    for name in names:
        slug = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:40]
        while not slug or slug in taken.values():
            slug = f"{slug}-{len(taken) + 1}".lstrip("-")
        taken[name] = slug
    return taken
