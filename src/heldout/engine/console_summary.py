"""A summary of the results, as text for the terminal."""

from collections.abc import Sequence
from typing import Any

from heldout.stats import numbers
from heldout.stats.estimates import Interval
from heldout.study.files import read_json
from heldout.study.jobs import Job


def aligned(rows: Sequence[Sequence[str]]) -> str:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def printable(text: str) -> str:
    """A label from a user's table must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def score(found: dict[str, Any]) -> str:
    """A value of `summary.json` with its interval, to the digits that the report gives."""
    return numbers.interval(Interval(found["value"], found["low"], found["high"]))


def failed_checks(checks: Sequence[dict[str, Any]]) -> str:
    failed = [check for check in checks if check["status"] == "failed"]
    return "\n".join(c.get("stop") or f"Check {c['code']} failed: {c['message']}" for c in failed)


def selection_text(jobs: list[Job]) -> str:
    folders = {job.stage: job.folder for job in jobs}
    best = read_json(folders["select"] / "best.json")
    rows = [
        [_marked(name, best), numbers.number(found["score"]), numbers.settings(found["params"])]
        for name, found in best["algorithms"].items()
    ]
    return _paragraphs(
        aligned([["  algorithm", f"holdout {best['metric']}", "best setting"], *rows]),
        failed_checks(read_json(folders["check"] / "checks.json")),
        "The best of these scores is biased upwards. The test rows are still closed.\n"
        f"Every setting: {folders['select']}/public/tables/sweep.csv",
    )


def study_text(jobs: list[Job]) -> str:
    summary = read_json(jobs[0].paths.results / "summary.json")
    metric = summary["metric"]
    rows = [
        [_marked(name, summary), score(found["test"][metric]), numbers.settings(found["params"])]
        for name, found in summary["algorithms"].items()
    ]
    heading = f"test {metric} ({numbers.percent(summary['level'])} interval)"
    return _paragraphs(
        aligned([["  algorithm", heading, "setting"], *rows]),
        "\n".join(f"Left out {name}: {why}" for name, why in summary["left_out"].items()),
        sentences(jobs, "conclude"),
        failed_checks(summary["checks"]),
    )


def sentences(jobs: list[Job], stage: str, label: str = "") -> str:
    job = next(job for job in jobs if (job.stage, job.label) == (stage, label))
    return printable((job.folder / "verdict.txt").read_bytes().decode())


def _marked(name: str, study: dict[str, Any]) -> str:
    return f"{'*' if name == study['chosen'] else ' '} {name}"


def _paragraphs(*texts: str) -> str:
    return printable("\n\n".join(filter(None, texts)))
