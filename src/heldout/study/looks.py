"""What makes an evaluation a new look at the test rows: other rows, values, models or seed.

Names, spellings and the order of rows and columns play no part, and nor does heldout's version.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from heldout.config import Config, parse_config
from heldout.data.hashing import values_hash
from heldout.data.table import Table
from heldout.protocol.choices import Selection
from heldout.protocol.partition import Development
from heldout.study.circumstances import protocol_of
from heldout.study.files import read_json
from heldout.study.fingerprints import file_hash, fingerprint
from heldout.study.git import commit
from heldout.study.layout import StudyPaths
from heldout.study.ledger import Look
from heldout.study.own_code import code_identity
from heldout.study.rows import StudyRows

_SEARCHING = ("grid", "search", "budget")


def look_basis(config: Config, development: Development, rows: StudyRows) -> dict[str, Any]:
    """What is known of the look when the study is planned. `development` is the first one."""
    given = config.model_dump(exclude_defaults=True)
    fixed = {
        name: kept
        for name, entry in given.get("algorithms", {}).items()
        if (kept := {key: value for key, value in entry.items() if key not in _SEARCHING})
    }
    scores = [entry.column for entry in config.algorithms.values() if entry.column]
    return {
        "seed": config.seed,
        "algorithms": fixed,
        "decision": given.get("decision"),
        "scores": scores,
        "fitted": values_hash(development.table.take(development.refit), scores),
        "protocol": protocol_of(config),
        "marks": _marks(config, development.table, rows),
    }


def new_look(
    basis: dict[str, Any],
    tests: Sequence[Table],
    selections: Sequence[Selection],
    job: str,
    paths: StudyPaths,
) -> Look:
    """Call it once the models are fitted, when it is known which files a user's code reads."""
    settings = [
        {
            name: {"estimator": found.estimator, "params": found.candidates[found.best].params}
            for name, found in sorted(selection.sweeps.items())
            if found.best is not None
        }
        for selection in selections
    ]
    tested = [values_hash(test, basis["scores"]) for test in tests if len(test)]
    models = [basis[key] for key in ("seed", "algorithms", "decision", "fitted")]
    return Look(
        id=fingerprint(tested, settings, models, code_identity(basis["algorithms"], paths)),
        date=datetime.now(UTC).isoformat(timespec="microseconds"),
        commit=commit(),
        job=job,
        seed=basis["seed"],
        chosen=selections[0].chosen,
        settings=settings[0],
        test_rows=len(np.unique(np.concatenate([test.row for test in tests]))),
        marks=basis["marks"],
        same_as=_look_of_format_1(basis["protocol"], {*settings[0]}, paths),
    )


def _marks(config: Config, table: Table, rows: StudyRows) -> list[str]:
    """Studies of different names count each other's looks only if they have the same target."""
    marks = {*table.schema.marks, *rows.file.register.marks}
    if config.data.generator:
        # Drawing again from one generator until the result pleases is reuse too.
        marks.add(fingerprint(config.data.generator, config.data.params))
    by_target = {fingerprint(mark, table.schema.target.columns)[:12] for mark in marks}
    by_name = {fingerprint(mark, config.name)[:12] for mark in marks} if config.name else marks
    return sorted(by_target | by_name)


def _look_of_format_1(protocol: str, algorithms: set[str], paths: StudyPaths) -> str:
    """Format 1 named looks otherwise. Its results, run again unchanged, are still that look.

    They are not where the default algorithms have changed, since other models are then scored.
    """
    looks = map(read_json, paths.store.glob("evaluate-*/look.json"))
    for look in (look for look in looks if {*look["settings"]} == algorithms):
        for path in paths.store.glob("conclude-*/public/provenance.json"):
            made = read_json(path)
            files = (made["data"] | made["own_code"]).items()
            unchanged = all(file_hash(Path(name)) == digest for name, digest in files)
            if unchanged and protocol_of(parse_config(made["config"])) == protocol:
                return str(look["id"])
    return ""
