"""Race a cold `heldout run` against the scikit-learn script that a user would write instead.

    python scripts/benchmark.py GRID.yaml breast_cancer 5000x30 FILE.csv:TARGET

Both sides are whole processes on the same rows, estimators, grids and folds, and both draw 2,000
bootstrap resamples. The peer's search is also timed alone, without its imports.
"""

import json
import pickle
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.datasets import load_breast_cancer, make_classification

from heldout.config import parse_config, read_config
from heldout.data.collect import collect
from heldout.protocol.partition import partition
from heldout.study.scaffold import copy_missing, skeleton

PEER = Path(__file__).absolute().with_name("benchmark_peer.py")
HELDOUT = Path(sys.executable).with_name("heldout")
REPEAT_FOR_SECONDS = 100  # Short races are repeated, and their medians taken.


def table(name):
    if name == "breast_cancer":
        return load_breast_cancer(as_frame=True).frame, "target"
    if ":" in name:
        file, target = name.rsplit(":", 1)
        return pd.read_csv(file), target
    rows, columns = map(int, name.split("x"))
    x, y = make_classification(rows, columns, n_informative=min(10, columns // 2), random_state=0)
    return pd.DataFrame(x).add_prefix("x").assign(y=y), "y"


def prepare(frame, target, grid):
    """The study in the current folder, and its rows and folds for the peer."""
    copy_missing(skeleton())
    frame.to_csv("table.csv", index=False)
    settings = grid | {"data": {"path": "table.csv", "target": target}}
    settings["inference"] = grid["inference"] | {"interval": "percentile"}
    Path("config").mkdir()
    Path("config/config.yaml").write_text(json.dumps(settings))
    config = parse_config(settings)
    (parts,) = partition(collect(config), config)
    plan = {
        "target": target,
        "algorithms": grid["algorithms"],
        "known": parts.development.table.row - 1,
        "test": parts.test.row - 1,
        "folds": [(split.fit, split.score) for split in parts.development.splits],
    }
    Path("peer.pickle").write_bytes(pickle.dumps(plan))


def timed(*command):
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def race():
    for folder in ("work", "results", "ledger", ".snakemake"):
        shutil.rmtree(folder, ignore_errors=True)
    ours, _ = timed(HELDOUT, "run")
    script, output = timed(sys.executable, PEER)
    peer, summary = json.loads(output), json.loads(Path("results/summary.json").read_text())
    gap = max(abs(summary["algorithms"][n]["selection_score"] - s) for n, s in peer["best"].items())
    return ours, script, peer["search"], gap


def main(grid, *names):
    print("| Table | heldout | Script | Its search | Ratios | Largest gap in best score | Races |")
    print("|---|---|---|---|---|---|---|")
    settings = read_config(Path(grid))
    for name in names:
        frame, target = table(name)
        with TemporaryDirectory() as folder, chdir(folder):
            prepare(frame, target, settings)
            start, races = time.perf_counter(), []
            while time.perf_counter() - start < REPEAT_FOR_SECONDS:
                races.append(race())
        ours, script, search, gap = map(median, zip(*races, strict=True))
        print(
            f"| {Path(name).name} | {ours:.1f} s | {script:.1f} s | {search:.1f} s "
            f"| {script / ours:.1f}× / {search / ours:.2f}× | {gap:.4f} | {len(races)} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
