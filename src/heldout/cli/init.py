"""`heldout init`: make a study, and write down what was inferred from the table."""

import os
import subprocess
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from heldout.cli import check, run
from heldout.config import parse_config
from heldout.data.collect import collect, inferred_settings
from heldout.data.identifiers import RepeatedSubjectsError
from heldout.engine.console_summary import printable
from heldout.errors import HeldoutError
from heldout.study import scaffold
from heldout.study.config_text import write_config
from heldout.study.layout import CONFIG, DATA
from heldout.study.versioning import start_versioning

OPTIONS = ("sheet", "transpose", "group", "group_pattern", "group_fill_down", "time", "drop")
GROUPS = "undeclared_group"
INCLUDE = "Add the study to your Snakefile:\n\n    import heldout\n    include: heldout.SNAKEFILE\n"


def main(arguments: Namespace) -> int:
    given = {"path": arguments.data, "labels": arguments.labels}
    own_rules = (arguments.study / run.SNAKEFILE).is_file()
    # In a workflow, a table stays where it is: a copy would not follow the rule that makes it.
    places = {
        key: file.relative_to(arguments.study)
        if own_rules and file.is_relative_to(arguments.study)
        else DATA / file.name
        for key, file in given.items()
        if file
    }
    if len({*places.values()}) < len(places):
        raise HeldoutError("--data and --labels have the same file name.", "Rename one of them.")
    data: dict[str, Any] = {key: place.as_posix() for key, place in places.items()}
    for key in ("target", "join"):
        if names := getattr(arguments, key):
            data[key] = names[0] if len(names) == 1 else names
    data |= {key: value for key in OPTIONS if (value := getattr(arguments, key))}
    inside = [place for key, place in places.items() if arguments.study / place == given[key]]
    staying = inside if own_rules else []
    copies = {place: given[key] for key, place in places.items() if place not in staying}
    scaffold.refuse_to_overwrite(arguments.study, copies)
    arguments.study.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.study)
    scaffold.lay_out(copies)
    write_config(data, [], provisional=True)  # A Snakefile may need it.
    tracked = [*copies, *(place for place in staying if not _make(place))]

    found = _settle(data)
    notes = start_versioning(tracked, commit=found["ok"])
    included = b"heldout" in run.SNAKEFILE.read_bytes()
    print(check.as_text(found), "", *notes, *[INCLUDE] * (not included), sep="\n")
    if not found["ok"]:
        print(f"Correct {CONFIG.absolute()} and use `heldout run`, or call `heldout init` again.")
        return 1
    print(f"Made the study. Its settings are in {CONFIG.absolute()}\n")
    if arguments.run and any(c["code"] == GROUPS and c["question"] for c in found["checks"]):
        # A run would explore rows that the groups then move into the test part.
        print("Settle the groups there, then use `heldout run`.")
        return 1
    if arguments.run and included:
        run.main(arguments)
    return int(arguments.run and not included)


def _make(table: Path) -> bool:
    """Whether a rule of the user's makes this table; if so, it is brought up to date."""
    command = [sys.executable, "-P", "-m", "snakemake", str(table), "--cores=all"]
    # Snakemake can force only a file that some rule makes.
    asked = subprocess.run([*command, "--dry-run", "--force"], capture_output=True)
    if asked.returncode and table.is_file():
        return False
    if subprocess.call([*command, "--quiet", "rules", "progress"], stdout=sys.stderr):
        raise HeldoutError(f"The Snakefile could not make {table}.", "See the message above.")
    return True


def _settle(given: dict[str, Any]) -> dict[str, Any]:
    """Write the config and examine it. At a terminal, ask what would stop the run."""
    accept: list[str] = []
    while True:
        data, table = given, None
        try:
            config = parse_config({"data": given})
            table = collect(config)
            data = given | inferred_settings(config, table)
        except HeldoutError as error:  # `examine` lists it, once there is a config to correct.
            named = next((e for e in error.causes if isinstance(e, RepeatedSubjectsError)), None)
            if named and (together := _ask(named.problem, "Keep them together?")) is not None:
                given["group"] = together and named.column
                continue
        write_config(data, accept, provisional=True)
        found = check.examine(table)
        grave = [each for each in found["checks"] if each["question"]]
        # Groups come first: they decide the rows that the other checks see.
        grave.sort(key=lambda each: each["code"] != GROUPS)
        answer = _ask(grave[0]["message"], grave[0]["question"]["text"]) if grave else None
        question = grave[0]["question"] if grave else {}
        if answer is None or not (question["fix"] or answer == question["yes_accepts"]):
            write_config(data, accept, provisional=not found["ok"])
            return found
        if accepted := answer == question["yes_accepts"]:
            accept.append(grave[0]["code"])
        elif grave[0]["code"] == GROUPS:
            given = {k: v for k, v in given.items() if not k.startswith("group")}
        for key, value in {} if accepted else question["fix"].items():
            given[key] = [*given.get(key, []), *value] if isinstance(value, list) else value


def _ask(finding: str, question: str) -> bool | None:
    """Whether the answer is yes; None if nobody answers."""
    prompt = f"{finding}\n{question} [yes/no, or Enter to decide later] "
    with suppress(EOFError):
        while sys.stdin.isatty() and (answer := input(printable(prompt)).strip().casefold()):
            if "yes".startswith(answer) or "no".startswith(answer):
                return answer[0] == "y"
    return None
