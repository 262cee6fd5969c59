"""`heldout predict`: the published model on new rows, whatever the config says by now."""

import sys
from argparse import Namespace
from typing import Any

from threadpoolctl import threadpool_limits

from heldout.cli.predict_out import write_predictions, writer_for
from heldout.config import parse_config
from heldout.data.collect import conform
from heldout.errors import HeldoutError
from heldout.learners.algorithm import Algorithm
from heldout.protocol.model import FittedModel, refit
from heldout.protocol.partition import Development
from heldout.protocol.persistence import load_model
from heldout.protocol.tables import new_predictions
from heldout.stages.refit import MODEL
from heldout.study.codec import load
from heldout.study.files import read_json
from heldout.study.fingerprints import changed_files, versions
from heldout.study.index import provenance, stored, study_paths
from heldout.study.layout import StudyPaths
from heldout.study.own_code import COVERED, library_version


def main(arguments: Namespace) -> None:
    writer, paths = writer_for(arguments.out), study_paths()
    _refuse_changed_model(made := provenance(paths))
    development = load(stored("partition", "", paths) / "development.npz", Development)
    config = parse_config(made["config"])
    new = conform(arguments.file, development.table.schema, config, labelled=False)
    model = chosen_model(development, made["versions"]["scikit-learn"], paths)
    predictions = new_predictions(model, development, new)
    write_predictions(writer(predictions), arguments.out, paths)
    print(f"{len(new)} rows, {predictions['unfamiliar'].sum()} unfamiliar: {arguments.out}")


def chosen_model(development: Development, fitted_with: str, paths: StudyPaths) -> FittedModel:
    # A model that fails on the test rows gives way to the next; format 1 had no such step.
    choice = stored("evaluate", "", paths) / "best.json"
    best = read_json(choice if choice.exists() else stored("select", "", paths) / "best.json")
    folder = stored("refit", best["chosen"], paths)
    if fitted_with == versions()["scikit-learn"]:
        return load_model(folder / MODEL)
    # scikit-learn makes no promise about another version's pickles.
    print(f"Refitting the model, which was saved by scikit-learn {fitted_with}.", file=sys.stderr)
    params = best["algorithms"][best["chosen"]]["params"]
    with threadpool_limits(1):
        return refit(load(folder / "algorithm.npz", Algorithm), params, development)


def _refuse_changed_model(made: dict[str, Any]) -> None:
    """A pickle holds no code, so changed code would make it another model than the one scored."""
    libraries = {name: v for name, v in made["versions"].items() if name not in COVERED}
    changed = changed_files(made["own_code"]) + [
        f"{name} ({version} then, {library_version(name) or 'not installed'} now)"
        for name, version in libraries.items()
        if name != "snakemake" and library_version(name) != version
    ]
    if changed:
        raise HeldoutError(
            f"Changed since the model was fitted and scored: {', '.join(changed)}.",
            "Restore what it was, or run `heldout run` first.",
        )
