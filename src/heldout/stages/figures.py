from pathlib import Path

from heldout.report.figures import draw
from heldout.stages.exchange import make_public
from heldout.stages.report import gather_report_data
from heldout.study.jobs import Job


def run(job: Job, out: Path) -> None:
    files = draw(gather_report_data(job), job.settings["share"], job.settings["shares"])
    make_public(out, files)
    (out / "figures.txt").write_bytes("\n".join(files).encode())
