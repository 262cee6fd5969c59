"""Try a study's conclusions on independent data."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from heldout.analyses.findings import Findings, Record
from heldout.analyses.replication.agreement import RULE, difference, judge
from heldout.analyses.replication.overlap import check_independent
from heldout.analyses.replication.shift import feature_shift, target_shift
from heldout.config import Config
from heldout.data.table import Table
from heldout.display.words import inline, sigfig
from heldout.errors import HeldoutError
from heldout.protocol.evaluation import evaluate, run_protocol
from heldout.protocol.model import FittedModel
from heldout.protocol.partition import Assignment, Development
from heldout.stats.estimates import Estimates, Interval
from heldout.stats.inference import estimate
from heldout.stats.metrics import primary_metric
from heldout.stats.predictions import BASELINE, Target
from heldout.stats.verdicts import conclude

__all__ = ["check_independent", "replicate"]

FEWEST_ROWS_TO_RERUN, FEWEST_GROUPS_TO_RERUN = 50, 15
CHOSEN_BEATS = "The chosen model beats the baseline"


@dataclass(frozen=True)
class Conclusions:
    """What one set of test rows showed, with each conclusion's answer by its question."""

    chosen: str
    estimates: Estimates
    holds: bool
    answers: dict[str, str]


def replicate(
    name: str,
    new: Table,
    config: Config,
    development: Development,
    assignment: Assignment,
    models: dict[str, FittedModel],
    chosen: str,
    estimates: Estimates,
    looks: int = 1,
) -> Findings:
    """Rows and groups that the study already had are left out, and counted."""
    known, inference = development.table, config.inference
    target, overlap = known.schema.target, check_independent(new, assignment, known)
    new = replace(new.take(np.flatnonzero(~overlap.either)), part=None)
    metric = primary_metric(estimates.metric, target)
    evaluation = evaluate(models, chosen, new, len(development.refit))
    again = estimate([evaluation], chosen, target, metric.name, inference, config.seed)
    original, frozen = (
        _conclude(chosen, estimates, target, config, looks),
        _conclude(chosen, again, target, config),
    )
    rerun, not_rerun = _rerun(new, config)
    gap = difference(again.headline, estimates.headline)
    verdict, reason = judge(gap, original.holds, frozen.holds, metric.higher_is_better)
    results = {"original": original, "new": frozen, "rerun": rerun}
    tables = {
        "conclusions": _conclusion_table(original, frozen, rerun),
        "scores": _scores(results),
        "target_shift": target_shift(known, new, inference),
        "feature_shift": feature_shift(known, new, inference),
    }
    facts = {
        "format": 1,
        "verdict": verdict,
        "reason": reason,
        "rule": RULE,
        "metric": metric.name,
        "metric_label": metric.label,
        "level": inference.level,
        "chosen": chosen,
        "rows": len(new),
        "overlap": {"rows": int(overlap.rows.sum()), "rows_of_groups": int(overlap.groups.sum())},
        **{key: result and _headline(result) for key, result in results.items()},
        "not_rerun": not_rerun,
        "difference": _ends(gap),
        "algorithms": {
            algorithm: {key: _ends(interval) for key, interval in scores.items()}
            for algorithm, scores in again.scores.items()
        },
        **tables,
    }
    return Findings(name, tables, facts, _sentences(facts))


def _conclude(
    chosen: str, estimates: Estimates, target: Target, config: Config, looks: int = 1
) -> Conclusions:
    verdicts = conclude(estimates, chosen, target, config.inference, looks)
    holds, yes = bool(verdicts.headline.significant), {True: "yes", False: "not shown"}
    answers = {
        "Chosen model": chosen,
        CHOSEN_BEATS: yes[holds],
        "Best on test": verdicts.best_on_test,
    }
    for name, claim in verdicts.beats_baseline.items():
        if name != BASELINE:
            answers[f"{name} beats the baseline"] = yes[claim.significant]
    for pair, claim in zip(estimates.comparisons, verdicts.comparisons, strict=True):
        ahead = (
            pair.a if ((pair.difference.value or 0) > 0) == estimates.higher_is_better else pair.b
        )
        question = "Better of {} and {}".format(*sorted([pair.a, pair.b]))
        answers[question] = ahead if claim.significant else "cannot tell"
    return Conclusions(chosen, estimates, holds, answers)


def _rerun(new: Table, config: Config) -> tuple[Conclusions | None, str | None]:
    """The whole protocol on the new rows alone, or why it could not run."""
    count = len(np.unique(new.units.ids))
    if count < (FEWEST_GROUPS_TO_RERUN if new.units.kind == "group" else FEWEST_ROWS_TO_RERUN):
        noun = "groups" if new.units.kind == "group" else "rows"
        return None, f"{count} {noun} are too few to train, choose and test on."
    try:
        run = run_protocol(new, config, only_primary=True)
    except HeldoutError as error:
        return None, error.problem
    return _conclude(run.selection.chosen, run.estimates, new.schema.target, config), None


def _ends(interval: Interval) -> Record:
    return {key: value for key, value in asdict(interval).items() if key != "method"}


def _headline(result: Conclusions) -> Record:
    return {
        "chosen": result.chosen,
        **_ends(result.estimates.headline),
        "p": result.estimates.headline_test.p,
        "beats_baseline": result.holds,
    }


def _conclusion_table(
    original: Conclusions, frozen: Conclusions, rerun: Conclusions | None
) -> list[Record]:
    return [
        {
            "conclusion": question,
            "original": answer,
            "new": frozen.answers.get(question),
            "rerun": rerun and rerun.answers.get(question),
        }
        for question, answer in original.answers.items()
    ]


def _scores(results: dict[str, Conclusions | None]) -> list[Record]:
    return [
        {"algorithm": name, "data": key, **_ends(scores[result.estimates.metric])}
        for key, result in results.items()
        if result
        for name, scores in result.estimates.scores.items()
    ]


def _sentences(facts: Record) -> tuple[str, ...]:
    def shown(key: str) -> str:
        value, low, high = (facts[key][end] for end in ("value", "low", "high"))
        if value is None:
            return "undefined"
        return f"{sigfig(value)}" + (
            "" if None in (low, high) else f" ({sigfig(low)} to {sigfig(high)})"
        )

    verdict = "is inconclusive" if facts["verdict"] == "inconclusive" else facts["verdict"]
    sentences = [
        f"The replication {verdict}: {facts['reason']}.",
        f"On {facts['rows']:,} new rows, the {inline(facts['metric_label'])} of {facts['chosen']} "
        f"is {shown('new')}, beside {shown('original')} in the study; the difference is "
        f"{shown('difference')}.",
    ]
    if rerun := facts["rerun"]:
        beats = "beats" if rerun["beats_baseline"] else "is not shown to beat"
        sentences.append(
            f"Rerun on the new rows alone, the protocol chooses {rerun['chosen']}, which scores "
            f"{shown('rerun')} and {beats} the baseline."
        )
    else:
        sentences.append(f"The protocol was not rerun. {facts['not_rerun']}")
    if any((overlap := facts["overlap"]).values()):
        kinds = {"rows": "rows that the study had", "rows_of_groups": "other rows of its groups"}
        left_out = " and ".join(f"{overlap[k]:,} {kinds[k]}" for k in kinds if overlap[k])
        sentences.append(f"Left out as not independent: {left_out}.")
    moved = [row["feature"] for row in facts["feature_shift"] if row["shifted"]]
    sentences.append(
        f"{len(moved):,} of {len(facts['feature_shift']):,} features have shifted beyond chance"
        + (f", most of all {', '.join(moved[:3])}." if moved else ".")
    )
    changes = [
        f"the {row['measure']} of {row['target']} from {sigfig(row['original'])} to "
        f"{sigfig(row['new'])}"
        for row in facts["target_shift"]
        if row["shifted"]
    ]
    sentences.append(
        f"The target has shifted: {'; '.join(changes[:3])}."
        if changes
        else "The target shows no shift beyond chance."
    )
    return tuple(sentences)
