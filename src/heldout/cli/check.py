"""`heldout check`: errors stop a run and give exit 1; failed checks are for the user to weigh."""

import json
from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from heldout.config import Config, parse_config, read_config
from heldout.data.collect import collect
from heldout.data.names import listing
from heldout.data.table import Table
from heldout.engine.glance import aligned, printable
from heldout.engine.survey import survey
from heldout.errors import HeldoutError
from heldout.protocol.outcome import check_parts
from heldout.protocol.summary import row_counts
from heldout.study.layout import CONFIG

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
        found |= _look_over(config, collect(config) if table is None else table)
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
    surveyed = survey(config, table)
    development, assignment = surveyed.partition.development, surveyed.partition.assignment
    schema, target = development.table.schema, table.schema.target
    return {
        "task": target.task,
        "target": target.columns,
        "classes": target.classes,
        "positive": target.positive,
        "metric": surveyed.metric,
        "rows": row_counts(assignment, schema),
        "unit": table.units.kind,
        "features": {feature.name: feature.kind for feature in schema.features},
        "dropped": schema.dropped,
        "algorithms": list(surveyed.roster.algorithms),
        "left_out": surveyed.roster.left_out,
        "checks": [asdict(check) for check in check_parts(development, assignment, config)],
    }


def as_text(found: dict[str, Any]) -> str:
    lines = [aligned(_facts(found)), ""] if "task" in found else []
    lines += [f"{c['status']:8}{c['code']}: {c['message']}" for c in found["checks"]]
    lines += [f"Error: {error['problem']}\n  {error['remedy']}" for error in found["errors"]]
    return printable("\n".join(lines))


def _facts(found: dict[str, Any]) -> list[list[str]]:
    def grouped(mapping: dict[str, str]) -> dict[str, str]:
        values = dict.fromkeys(mapping.values())
        return {v: listing([k for k in mapping if mapping[k] == v], MOST_NAMES) for v in values}

    positive = f", positive class {found['positive']!r}" if found["positive"] else ""
    return [
        ["Task", f"{found['task']} on {listing(found['target'])}{positive}; by {found['metric']}"],
        ["Rows", ", ".join(f"{count} {part}" for part, count in found["rows"].items())],
        *(["Features", f"{kind}: {names}"] for kind, names in grouped(found["features"]).items()),
        *(["Dropped", f"{names} ({why})"] for why, names in grouped(found["dropped"]).items()),
        ["Algorithms", ", ".join(found["algorithms"])],
        *(["Left out", f"{name}: {why}"] for name, why in found["left_out"].items()),
    ]
