"""`heldout check`: errors stop a run and give exit 1; failed checks are for the user to weigh."""

import json
from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from heldout.cli.run import make_table
from heldout.config import Config, parse_config, read_config
from heldout.data.checks import stopped_by
from heldout.data.collect import collect
from heldout.data.names import listing
from heldout.data.table import Table
from heldout.engine.console_summary import aligned, printable
from heldout.engine.preflight import preflight
from heldout.errors import HeldoutError
from heldout.protocol.outcome import check_parts
from heldout.protocol.summary import row_counts
from heldout.study.layout import CONFIG, StudyPaths
from heldout.study.rows import place_rows

MOST_NAMES = 12


def main(arguments: Namespace) -> int:
    found = examine()
    print(json.dumps(found, indent=2) if arguments.json else as_text(found))
    return int(not found["ok"])


def examine(table: Table | None = None) -> dict[str, Any]:
    errors: list[HeldoutError] = []
    found: dict[str, Any] = {"checks": []}
    try:
        config = _valid_part(read_config(CONFIG), errors)
        if table is None:
            make_table()
            table = collect(config)
        found |= _look_over(config, table)
    except HeldoutError as error:
        errors += error.causes
    listed = [{"problem": error.problem, "remedy": error.remedy} for error in errors]
    return {"ok": not errors, "errors": listed} | found


def _valid_part(settings: dict[str, Any], errors: list[HeldoutError]) -> Config:
    """Go on without the sections that have mistakes, so that the data's are listed too."""
    try:
        return parse_config(settings)
    except HeldoutError as error:
        valid: dict[str, Any] = {}
        for key, value in settings.items():
            with suppress(HeldoutError):
                parse_config({"data": settings.get("data"), key: value})
                valid[key] = value
        if "data" not in valid:
            raise
        errors += error.causes
        return parse_config(valid)


def _look_over(config: Config, table: Table) -> dict[str, Any]:
    rows = place_rows(table, config, StudyPaths(config.name))
    ready = preflight(config, rows.placement.apply(table))
    development, assignment = ready.partition.development, ready.partition.assignment
    schema, target = development.table.schema, table.schema.target
    return {
        "task": target.task,
        "target": target.columns,
        "classes": target.classes,
        "positive": target.positive,
        "metric": ready.metric,
        "rows": row_counts(assignment, schema) | {"test_explored": rows.test_explored},
        "unit": table.units.kind,
        "features": {feature.name: feature.kind for feature in schema.features},
        "dropped": schema.dropped,
        "algorithms": list(ready.candidates.algorithms),
        "left_out": ready.candidates.left_out,
        "checks": [
            asdict(check) | {"stops": (stop := stopped_by(check)) and str(stop)}
            for check in check_parts(development, assignment, config)
        ],
    }


def as_text(found: dict[str, Any]) -> str:
    lines = [aligned(_facts(found)), ""] if "task" in found else []
    lines += [f"{c['status']:8}{c['code']}: {c['message']}" for c in found["checks"]]
    lines += [f"\n{check['stops']}" for check in found["checks"] if check["stops"]]
    lines += [f"Error: {error['problem']}\n  {error['remedy']}" for error in found["errors"]]
    return printable("\n".join(lines))


def _facts(found: dict[str, Any]) -> list[list[str]]:
    def grouped(mapping: dict[str, str]) -> dict[str, str]:
        values = dict.fromkeys(mapping.values())
        return {v: listing([k for k in mapping if mapping[k] == v], MOST_NAMES) for v in values}

    positive = f", positive class {found['positive']!r}" if found["positive"] else ""
    rows = dict(found["rows"])
    explored = rows.pop("test_explored")
    return [
        ["Task", f"{found['task']} on {listing(found['target'])}{positive}; by {found['metric']}"],
        ["Rows", ", ".join(f"{count} {part}" for part, count in rows.items())],
        *[["", f"{explored} of the test rows were explored before"]] * bool(explored),
        *(["Features", f"{kind}: {names}"] for kind, names in grouped(found["features"]).items()),
        *(["Dropped", f"{names} ({why})"] for why, names in grouped(found["dropped"]).items()),
        ["Algorithms", ", ".join(found["algorithms"])],
        *(["Left out", f"{name}: {why}"] for name, why in found["left_out"].items()),
    ]
