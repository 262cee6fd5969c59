"""`heldout init`: make a study, and write down what was inferred from the table."""

import os
from argparse import Namespace
from contextlib import suppress

from heldout.cli import check, run
from heldout.config import parse_config
from heldout.data.collect import collect, inferred_settings
from heldout.errors import HeldoutError
from heldout.study import scaffold
from heldout.study.config_text import write_config
from heldout.study.layout import CONFIG, DATA
from heldout.study.versioning import start_versioning


def main(arguments: Namespace) -> int:
    files = {
        k: file for k, file in (("path", arguments.data), ("labels", arguments.labels)) if file
    }
    copies = {DATA / file.name: file for file in files.values()}
    if len(copies) < len(files):
        raise HeldoutError("--data and --labels have the same file name.", "Rename one of them.")
    scaffold.refuse_to_overwrite(arguments.study, copies)
    arguments.study.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.study)
    scaffold.lay_out(copies)

    target = arguments.target[0] if len(arguments.target) == 1 else arguments.target
    given = {key: getattr(arguments, key) for key in ("join", "group", "time", "drop")}
    data = {key: (DATA / file.name).as_posix() for key, file in files.items()}
    data |= {"target": target} | {key: value for key, value in given.items() if value}
    table = None
    with suppress(HeldoutError):  # `examine` lists it, once there is a config to mend.
        config = parse_config({"data": data})
        table = collect(config)
        data |= inferred_settings(config, table)
    write_config(data, provisional=True)
    found = check.examine(table)
    write_config(data, provisional=not found["ok"])
    notes = start_versioning(list(copies), commit=found["ok"])

    print(check.as_text(found), "", *notes, sep="\n")
    if not found["ok"]:
        print(f"Mend {CONFIG.absolute()} and use `heldout run`, or call `heldout init` again.")
        return 1
    print(f"Made the study. Its settings are in {CONFIG.absolute()}\n")
    if arguments.run:
        run.main(arguments)
    return 0
