"""Kill runs at random moments; the same command must then finish with the same results.

python scripts/kills.py [KILLS] [SEED]
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from heldout.study.files import files_under
from heldout.study.layout import CONFIG
from heldout.study.scaffold import copy_missing, skeleton

STUDY = """\
seed: {}
data: {{dataset: breast_cancer}}
algorithms: {{logistic: {{}}, knn: {{}}, forest: {{grid: {{n_estimators: [50, 100]}}}}}}
"""
WAYS = {
    "kill -9 of every process": (os.killpg, signal.SIGKILL),
    "kill -9 of the command alone": (os.kill, signal.SIGKILL),
    "SIGTERM": (os.kill, signal.SIGTERM),
    "Ctrl-C": (os.killpg, signal.SIGINT),
}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def command(name):
    program = str(Path(sys.executable).with_name(name))
    return [program, "run"] if name == "heldout" else [program]


def results(study):
    """All that is published, but for the page that dates the looks and the pickled model."""
    folder = study / "results"
    varying = ("store/", "report.html", "model.joblib", ".")
    names = [f for f in files_under(folder) if not f.startswith(varying) and "/." not in f]
    return {name: (folder / name).read_bytes() for name in names}


def prepare(top):
    """A study with old results whose config has changed, its new results, and a run's length."""
    start = top / "start"
    copy_missing(skeleton(), start)
    (start / CONFIG).parent.mkdir()
    (start / CONFIG).write_text(STUDY.format(1))
    subprocess.run(command("heldout"), cwd=start, check=True, **QUIET)
    (start / CONFIG).write_text(STUDY.format(2))
    reference, began = shutil.copytree(start, top / "reference"), time.monotonic()
    subprocess.run(command("heldout"), cwd=reference, check=True, **QUIET)
    return start, results(reference), time.monotonic() - began


def main(kills=50, seed=0):
    rng, failures = random.Random(seed), 0
    with TemporaryDirectory() as top:
        start, new, seconds = prepare(Path(top))
        old = results(start)
        for number in range(kills):
            study = shutil.copytree(start, Path(top, f"kill{number}"))
            name, way = rng.choice(["heldout", "snakemake"]), list(WAYS)[number % len(WAYS)]
            moment = rng.uniform(0.2, 1) * seconds  # Before that, only imports have run.
            victim = subprocess.Popen(command(name), cwd=study, start_new_session=True, **QUIET)
            time.sleep(moment)
            send, sign = WAYS[way]
            send(victim.pid, sign)
            victim.wait()
            left = results(study)
            unmixed = any(left.items() <= run.items() for run in (old, new))
            unmixed &= "summary.json" not in left or left in (old, new)
            done = {p: p.stat().st_mtime_ns for p in study.glob("work/[!.]*/**/manifest.json")}
            again = subprocess.run(command(name), cwd=study, capture_output=True, text=True)
            # Snakemake repeats a job that it had yet to record as complete: one a core at most.
            repeated = [p for p, date in done.items() if p.stat().st_mtime_ns != date]
            kept = len(repeated) <= os.cpu_count()
            right = again.returncode == 0 and results(study) == new
            failures += not (unmixed and kept and right)
            print(f"{name}, {way} at {moment:.2f} s: {unmixed=} {kept=} {right=}", flush=True)
            if again.returncode:
                print(again.stderr)
            shutil.rmtree(study)
    print(f"{kills - failures} of {kills} kills ended in identical results")
    return failures


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
