"""The `heldout` command. Each subcommand is the module of its name, loaded only when called."""

import argparse
import io
import os
import sys
from importlib import import_module
from pathlib import Path

from heldout.errors import HeldoutError, explain_os_error

STAGES = ("collect", "partition", "sweep", "select", "refit", "evaluate", "bootstrap", "report")


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A locale may lack a label's letters.
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    arguments = _parser().parse_args(words[:split])
    arguments.snakemake = words[split + 1 :]
    try:
        if arguments.command != "init":
            _enter(arguments.study)
        return int(import_module(f"heldout.cli.{arguments.command}").main(arguments) or 0)
    except HeldoutError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {explain_os_error(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
    return 1


def _enter(study: Path) -> None:
    if not (study / "config" / "config.yaml").is_file():
        raise HeldoutError(
            f"{study} is not a study: it has no config/config.yaml.",
            "Name a study's folder, or make one with `heldout init`.",
        )
    os.chdir(study)
    sys.path.append(str(study))  # for a user's own estimators, metrics and generators


def _path(text: str) -> Path:
    return Path(text).absolute()


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("heldout", import_module("importlib.metadata").version("heldout"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="heldout",
        description="Which model is best on your table, how good is it, and will that hold up?",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, file: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        study = {"type": _path, "default": ".", "metavar": "DIR", "help": "the study's folder"}
        if file:
            sub.add_argument("file", type=_path, metavar="FILE", help=file)
            sub.add_argument("--study", **study)  # type: ignore[arg-type]
        else:
            sub.add_argument("study", nargs="?", **study)  # type: ignore[arg-type]
        return sub

    init = command("init", "make a study from a table")
    init.add_argument("--data", type=_path, required=True, metavar="FILE", help="the table")
    init.add_argument(
        "--target",
        action="append",
        required=True,
        metavar="COL",
        help="what to predict; repeatable",
    )
    init.add_argument("--labels", type=_path, metavar="FILE", help="a second file with the target")
    init.add_argument(
        "--join",
        action="append",
        metavar="COL",
        help="pairs the two files' rows; twice if each file has its own name for it",
    )
    init.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    init.add_argument("--transpose", action="store_true", help="the samples are in columns")
    init.add_argument("--group", metavar="COL", help="the subject that a row belongs to")
    init.add_argument("--group-pattern", metavar="REGEX", help="the part of it that is the subject")
    init.add_argument("--group-fill-down", action="store_true", help="a blank means as above")
    init.add_argument("--time", metavar="COL", help="when a row was recorded")
    init.add_argument("--drop", action="append", metavar="COL", help="not a feature; repeatable")
    init.add_argument("--run", action="store_true", help="run the study at once")

    check = command("check", "list every problem of the data and the config, fitting nothing")
    check.add_argument("--json", action="store_true", help="print JSON")

    run = command("run", "run the study; what follows `--` goes to Snakemake")
    run.add_argument(
        "--until", choices=STAGES, metavar="STAGE", help="`select` leaves the test rows closed"
    )

    predict = command("predict", "predict new rows with the chosen model", "the new rows")
    predict.add_argument(
        "--out",
        type=_path,
        required=True,
        metavar="FILE",
        help="a .csv, .tsv, .xlsx, .parquet, .json or .csv.gz file",
    )
    predict.add_argument(
        "--level",
        type=float,
        metavar="SHARE",
        help="add intervals or sets that hold the truth for this share of rows, such as 0.9",
    )
    predict.add_argument(
        "--evaluated",
        action="store_true",
        help="use the model that was scored, not the one fitted again on every row",
    )

    replicate = command("replicate", "try the study's conclusions on new data", "the new data")
    replicate.add_argument(
        "--labels", type=_path, metavar="FILE", help="a second file with the target"
    )

    command("simulate", "run the protocol on simulated data")
    command("verify", "recompute the study elsewhere and compare")
    command("history", "list past experiments and looks at test rows")
    command("clean", "free the space of old work, keeping every result")
    return parser
