"""A methods paragraph, written from what ran."""

from collections import defaultdict
from collections.abc import Iterable

from heldout.config.registries import COLUMN_KINDS
from heldout.display.blocks import Block, Items, Text
from heldout.protocol.selection import TIES
from heldout.report.data import ReportData
from heldout.report.facts import Facts, kind_of
from heldout.report.sections.data import flow
from heldout.report.sections.findings import title
from heldout.report.sections.opening import source
from heldout.report.wording import accepted, explored
from heldout.stats import numbers
from heldout.stats.numbers import count, listed
from heldout.stats.predictions import BASELINE
from heldout.stats.sources import SOURCES

NESTED = "Varma and Simon (2006), BMC Bioinformatics 7, 91"
SOFTWARE = {
    "heldout": (),
    "scikit-learn": (
        "Pedregosa et al. (2011), Journal of Machine Learning Research 12, 2825–2830",
    ),
    "Snakemake": ("Mölder et al. (2021), F1000Research 10, 33",),
}
SEARCHES = {
    "grid": "",
    "random": " drawn at random",
    "halving": " by successive halving",
    "race": " in a race",
}
PREPROCESSING = {
    "standard": "imputed by their median where missing and standardised",
    "robust": "imputed and marked where missing, compressed where skewed, standardised and bounded",
    "impute": "imputed by their median where missing",
}
STEPS = {
    "select": "univariate feature selection",
    "pca": "PCA",
    "nmf": "NMF",
    "prevalence": "a prevalence filter",
    "relative_abundance": "scaling to relative abundance",
    "log": "a log transform",
    "clr": "a centred log-ratio transform",
}
BY_SIZE = {
    "cv": "Cross-validation was the default for a table of this size.",
    "holdout": "One holdout was the default for this table.",
}
ENSEMBLES = (
    "The weights of {} ({}) were fitted to the held-out predictions by forward selection. Each "
    "held-out row was scored with weights fitted without it. In cross-validation, it was preferred "
    "unless another algorithm did significantly better."
)
FINAL = "Afterwards the chosen model was fitted again on all rows, for predicting new ones."


class References:
    """Numbered in the order of first mention."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def cite(self, citations: Iterable[str]) -> str:
        cited = sorted(self.numbers.setdefault(c, len(self.numbers) + 1) for c in citations)
        return f" [{', '.join(map(str, cited))}]" if cited else ""

    def method(self, name: str) -> str:
        return SOURCES[name].description + self.cite(SOURCES[name].citations)


def blocks(facts: Facts, report: ReportData) -> list[Block]:
    references = References()
    paragraphs = [
        [_task(facts), flow(facts), *splitting(facts, references)],
        [_algorithms(facts), *_fitting(facts), *_selection(facts)],
        [*_inference(facts, references), _further(report), _software(facts, report, references)],
    ]
    return [
        Text("Written from what ran, to be pasted into a manuscript.", quiet=True),
        *(Text(" ".join(filter(None, sentences))) for sentences in paragraphs),
        Items([f"{citation}." for citation in references.numbers], numbered=True),
    ]


def _task(facts: Facts) -> str:
    target, features = facts.target, len(facts.outcome.development.table.schema.features)
    detail = ""
    if target.is_multiclass:
        detail = f", {len(target.classes):,} classes"
    elif target.is_binary:
        detail = f", with “{target.classes[1]}” as the positive class"
    return (
        f"We compared models that predict {listed(target.columns)} ({target.kind.label}{detail}) "
        f"from {count(features, 'feature')} in {source(facts.outcome.config)}."
    )


def splitting(facts: Facts, references: References) -> list[str]:
    config, table = facts.outcome.config, facts.outcome.development.table
    schema, gap = table.schema, config.partition.gap
    if config.data.split:
        how = f"The column {config.data.split} named the test rows."
    elif table.units.time is not None:
        order = f" of {schema.time}" if schema.time else " of time"
        how = f"Rows were divided in order{order}, so that earlier rows always predicted later ones"
        how += f", with a gap of {gap:g}." if gap else "."
    else:
        by = facts.target.kind.stratified_by
        how = f"Rows were divided at random{f', stratified by {by}' if by else ''}."
    kept = "stayed together in every split and fold."
    data = facts.outcome.config.data
    shared = " and ".join(data.group_columns) or schema.group or "a block of consecutive lines"
    shared = f"part of {shared}" if data.group_pattern else shared
    together = {
        "row": "",
        "repeat": f"Rows with identical features {kept}",
        "group": f"Rows that share {shared} {kept}",
    }
    nested = ""
    if facts.nested:
        repeats = len({each.repeat for each in facts.outcome.evaluations})
        nested = (
            f"Nested cross-validation{references.cite([NESTED])} had {config.selection.fold_count} "
            f"outer folds and {count(repeats, 'repeat')}; each fold made its own choices."
        )
    return [how, together[table.units.kind], nested]


def _algorithms(facts: Facts) -> str:
    entries = []
    for name, sweep in facts.outcome.selection.sweeps.items():
        if sweep.is_ensemble:
            entries.append(f"{name} (a weighted average of the others)")
        elif name != BASELINE:
            tried = count(len(sweep.candidates), "setting") + SEARCHES[sweep.search]
            entries.append(
                f"{name} ({kind_of(sweep)}; {tried}{', all failed' * (sweep.best is None)})"
            )
    guess = facts.target.kind.baseline_predicts
    return (
        f"We tried {listed(entries, limit=30)}, beside a baseline that predicts the {guess} of "
        "the rows it was fitted on."
    )


def _fitting(facts: Facts) -> list[str]:
    config, table = facts.outcome.config, facts.outcome.development.table
    own, by_preprocessing = config.algorithms, defaultdict[str, list[str]](list)
    for name, sweep in facts.outcome.selection.sweeps.items():
        if name != BASELINE and not sweep.is_ensemble:
            by_preprocessing["raw" if name in own and own[name].column else sweep.preprocess] += [
                name
            ]
    kinds = {feature.kind for feature in table.schema.features}
    done = [
        f"numbers were {words}" + f" for {listed(names, 30)}" * (len(by_preprocessing) > 1)
        for key, words in PREPROCESSING.items()
        if (names := by_preprocessing.get(key)) and kinds & {"number", "date"}
    ]
    if by_preprocessing.keys() - {"raw"}:
        as_given = [*by_preprocessing.get("raw", ()), *by_preprocessing.get("native", ())]
        but = f" except for {listed(raw)}" if (raw := by_preprocessing.get("raw")) else ""
        unless = f" except for {listed(as_given)}" if as_given else ""
        done += [f"categories were one-hot encoded{unless}"] * ("category" in kinds)
        done += [
            f"{COLUMN_KINDS[kind].adjective} columns were transformed by {kind}{but}"
            for kind in sorted(kinds - {"number", "date", "category"})
        ]
    for name, entry in own.items():
        if entry.steps:
            done.append(f"{name} was preceded by {listed(STEPS.get(s, s) for s in entry.steps)}")
    sentences = [f"Using only the rows being fitted, {'; '.join(done)}."] if done else []
    decision, inner = config.decision, f"in {config.decision.folds} inner folds"
    if decision.calibration not in (None, "none"):
        sentences.append(f"Probabilities were calibrated ({decision.calibration}) {inner}.")
    sweeps = facts.outcome.selection.sweeps
    if adjusted := [name for name, sweep in sweeps.items() if sweep.adjustment.slopes]:
        sentences.append(
            f"The probabilities of {listed(adjusted, 30)} were recalibrated on their held-out "
            "predictions, without any test row."
        )
    if cut := [name for name, sweep in sweeps.items() if sweep.adjustment.cuts]:
        sentences.append(f"For {listed(cut, 30)}, the classes were chosen to suit {facts.label}.")
    if decision.policy == "cost":
        sentences.append("The class with the lowest expected cost was predicted.")
    elif decision.threshold is not None:
        sentences.append(f"A probability of {decision.threshold:g} or more counted as positive.")
    elif decision.policy == "threshold":
        goal = facts.in_words(decision.metric)
        sentences.append(f"The decision threshold was tuned for {goal} {inner}.")
    return sentences


def _selection(facts: Facts) -> list[str]:
    outcome, development = facts.outcome, facts.outcome.development
    sweep = outcome.selection.sweeps[facts.chosen]
    setting = facts.setting(facts.chosen)
    rounds = len(development.splits) // development.folds
    repeated = f" ({rounds} repeats)" if rounds > 1 else ""
    rows = {"holdout": "training rows", "cv": "non-test rows", "nested": "rows"}
    fitted = f"the {len(development.refit):,} {rows[outcome.method]}"
    sweeps = outcome.selection.sweeps.values()
    by_brier = [s.algorithm for s in sweeps if any(c.brier is not None for c in s.candidates)]
    rivals = len(outcome.selection.sweeps) > 2 or len(sweep.candidates) > 1
    return [
        f"Settings and algorithm were judged on {facts.label}, scored {facts.chosen_on}{repeated}.",
        BY_SIZE[outcome.method] if outcome.config.selection.method is None else "",
        f"For {listed(by_brier, 30)}, the Brier score ranked the settings." if by_brier else "",
        TIES if rivals else "",
        *(ENSEMBLES.format(s.algorithm, facts.setting(s.algorithm)) for s in sweeps if s.members),
        f"This chose {facts.chosen}{f' ({setting})' if setting else ''}, fitted on {fitted}.",
        "" if facts.nested else "Each algorithm’s best setting was then scored on the test rows.",
        FINAL if outcome.config.refits_finally else "",
    ]


def _inference(facts: Facts, references: References) -> list[str]:
    estimates, inference = facts.outcome.estimates, facts.outcome.config.inference
    method, looks = estimates.headline.method, facts.outcome.verdicts.looks
    sentences = []
    if method:
        draws = f", with {inference.resamples:,} resamples" * (method in ("percentile", "bca"))
        sentences.append(f"For {facts.level} intervals we used {references.method(method)}{draws}.")
    sentences.append(
        f"The independent unit was the {estimates.unit} (n = {estimates.unit_count:,})."
    )
    if estimates.headline_test.method != "untested":
        test = references.method(estimates.headline_test.method)
        sentences.append(f"Against the baseline we used {test}.")
    tests = dict.fromkeys(comparison.test.method for comparison in estimates.comparisons)
    if pairs := [references.method(test) for test in tests if test != "untested"]:
        sentences.append(f"Algorithms were compared by {listed(pairs)}.")
    sides = "two-sided" if inference.alternative == "two-sided" else "one-sided"
    sentences.append(f"Tests were {sides}, at {numbers.percent(1 - estimates.level)}.")
    family = facts.outcome.verdicts.family
    if (correction := SOURCES.get(inference.correction)) and correction.description in family:
        family = family.replace(correction.description, references.method(inference.correction))
    sentences.append(family)
    once = "The test rows were looked at once." * (looks <= 1)
    return [*sentences, explored(facts) or once, accepted(facts)]


def _further(report: ReportData) -> str:
    done = [f"the {title(each).lower().replace(' ', '-')} analysis" for each in report.findings]
    done += [f"a replication on {each.name}" for each in report.replications]
    return f"We also ran {listed(done, limit=20)}." if done else ""


def _software(facts: Facts, report: ReportData, references: References) -> str:
    versions = {name.lower(): version for name, version in report.provenance.items()}
    tools = [
        f"{name} {versions.get(name.lower(), '')}".strip() + references.cite(citations)
        for name, citations in SOFTWARE.items()
        if name != "Snakemake" or report.graph
    ]
    return f"The study ran on {listed(tools)}, with seed {facts.outcome.config.seed}."
