"""`heldout predict`: the published model on new rows, whatever the config says by now."""

import sys
from argparse import Namespace
from pathlib import Path

from threadpoolctl import threadpool_limits

from heldout.config import parse_config
from heldout.data.collect import conform
from heldout.errors import HeldoutError
from heldout.protocol.algorithms import Algorithm
from heldout.protocol.model import Model, refit
from heldout.protocol.partition import Development
from heldout.protocol.tables import new_predictions
from heldout.report.tables import to_csv
from heldout.stages.exchange import load_model
from heldout.stages.refit import MODEL
from heldout.study.codec import load
from heldout.study.files import read_json, write_whole
from heldout.study.fingerprints import file_hash, versions
from heldout.study.publish import provenance, stored


def main(arguments: Namespace) -> None:
    made = provenance()
    _refuse_to_overwrite(arguments.out, [arguments.file, *map(Path, made["data"])])
    for name, digest in made["own_code"].items():
        if file_hash(Path(name)) != digest:
            raise HeldoutError(
                f"{name} has changed since the model was fitted.",
                "Restore that file, or run `heldout run` first.",
            )
    development = load(stored("partition") / "development.npz", Development)
    config = parse_config(made["config"])
    new = conform(arguments.file, development.table.schema, config, labelled=False)
    model = chosen_model(development, made["versions"]["scikit-learn"])
    predictions = new_predictions(model, development, new)
    write_whole(arguments.out, to_csv(predictions))
    print(f"{len(new)} rows, {predictions['unfamiliar'].sum()} unfamiliar: {arguments.out}")


def chosen_model(development: Development, fitted_with: str) -> Model:
    best = read_json(stored("select") / "best.json")
    folder = stored("refit", best["chosen"])
    if fitted_with == versions()["scikit-learn"]:
        return load_model(folder / MODEL)
    # scikit-learn makes no promise about another version's pickles.
    print(f"Refitting the model, which was saved by scikit-learn {fitted_with}.", file=sys.stderr)
    params = best["algorithms"][best["chosen"]]["params"]
    with threadpool_limits(1):
        return refit(load(folder / "algorithm.npz", Algorithm), params, development)


def _refuse_to_overwrite(out: Path, tables: list[Path]) -> None:
    if any(out.resolve() == table.resolve() for table in tables):
        raise HeldoutError(f"--out would overwrite the data in {out}.", "Name another file.")
