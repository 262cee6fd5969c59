"""`heldout predict`: the published model on new rows, whatever the config says by now."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from heldout.cli.predict_out import write_predictions, writer_for
from heldout.config import parse_config
from heldout.data.collect import conform
from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm, Setting
from heldout.protocol.conformal import Conformal, fit_conformal
from heldout.protocol.model import FittedModel, refit
from heldout.protocol.partition import Development, every_row
from heldout.protocol.persistence import load_model
from heldout.protocol.tables import new_predictions
from heldout.protocol.tuning import Tuned, predict_held_out
from heldout.stages.refit import ALGORITHM, MODEL, TUNED
from heldout.stats.predictions import Evaluation, Predictions
from heldout.study.codec import load
from heldout.study.files import read_json
from heldout.study.fingerprints import changed_files, versions
from heldout.study.index import provenance, stored, study_paths
from heldout.study.layout import StudyPaths
from heldout.study.own_code import COVERED, library_version

NO_PART_OF_A_MODEL = ("snakemake", "liac-arff")  # Format 1 read ARFF files with the second.


def main(arguments: Namespace) -> None:
    writer, paths = writer_for(arguments.out), study_paths()
    _refuse_changed_model(made := provenance(paths))
    development = load(stored("partition", "", paths) / "development.npz", Development)
    config = parse_config(made["config"])
    new = conform(arguments.file, development.table.schema, config, labelled=False)
    for note in new.schema.notes:
        print(note, file=sys.stderr)
    fitted_with, conformal = made["versions"]["scikit-learn"], None
    final = "final_model" in made["config"] and config.refits_finally and not arguments.evaluated
    rows = development
    if final:
        rows = every_row(load(stored("collect", "", paths) / "table.npz", Table), development)
    model = chosen_model(rows, fitted_with, paths, final)
    if arguments.level is not None:
        held_out = model.rule.apply(_held_out(development, paths))
        conformal = fit_conformal(arguments.level, development, held_out)
    predictions = new_predictions(model, rows, new, conformal=conformal)
    write_predictions(writer(predictions), arguments.out, paths)
    print(f"{len(new)} rows, {predictions['unfamiliar'].sum()} unfamiliar: {arguments.out}")
    if conformal:
        tested = load(stored("evaluate", "", paths) / "evaluations.npz", tuple[Evaluation, ...])
        print(_coverage(conformal, tested))


def _coverage(conformal: Conformal, tested: tuple[Evaluation, ...]) -> str:
    found = conformal.coverage(tested)
    kind = "sets" if conformal.target.is_classification else "intervals"
    short = " That is too few: do not rely on them." * (found["high"] < conformal.level)
    return (
        f"The {100 * conformal.level:g}% {kind} held the truth for {found['coverage']:.1%} of "
        f"{found['rows']:,} test rows (95% interval {found['low']:.1%} to {found['high']:.1%})."
        + short
    )


def _chosen(paths: StudyPaths) -> tuple[Path, Setting]:
    """The chosen algorithm's folder, and its setting."""
    # A model that fails on the test rows gives way to the next; format 1 had no such step.
    choice = stored("evaluate", "", paths) / "best.json"
    best = read_json(choice if choice.exists() else stored("select", "", paths) / "best.json")
    return stored("refit", best["chosen"], paths), best["algorithms"][best["chosen"]]["params"]


def chosen_model(
    rows: Development, fitted_with: str, paths: StudyPaths, final: bool = False
) -> FittedModel:
    folder, params = _chosen(paths)
    if fitted_with == versions()["scikit-learn"]:
        return load_model((stored("export", "", paths) if final else folder) / MODEL)
    # scikit-learn makes no promise about another version's pickles.
    print(f"Refitting the model, which was saved by scikit-learn {fitted_with}.", file=sys.stderr)
    with threadpool_limits(1):
        return refit(load(folder / ALGORITHM, Algorithm), params, rows)


def _held_out(development: Development, paths: StudyPaths) -> Predictions:
    folder, params = _chosen(paths)
    kept = load(folder / TUNED, Tuned).held_out if (folder / TUNED).exists() else None
    with threadpool_limits(1):
        return kept or predict_held_out(load(folder / ALGORITHM, Algorithm), params, development)


def _refuse_changed_model(made: dict[str, Any]) -> None:
    """A pickle holds no code, so changed code would make it another model than the one scored."""
    libraries = {name: v for name, v in made["versions"].items() if name not in COVERED}
    changed = changed_files(made["own_code"]) + [
        f"{name} ({version} then, {library_version(name) or 'not installed'} now)"
        for name, version in libraries.items()
        if name not in NO_PART_OF_A_MODEL and library_version(name) != version
    ]
    if changed:
        raise HeldoutError(
            f"Changed since the model was fitted and scored: {', '.join(changed)}.",
            "Restore what it was, or run `heldout run` first.",
        )
