"""Time each feature through each interface, from cold, on generated tables.

    python scripts/bench_features.py ROWS COLUMNS [PATTERN]

PATTERN picks lines by name. The default algorithms run in the first lines; logistic regression and
nearest neighbours in the rest. Memory is the most that all processes held at once.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

QUICK = {"algorithms": {"logistic": {}, "knn": {}}}
COLD = "rm -rf work results ledger; "
API = "python -c 'import heldout, json, sys; heldout.compare(None, json.load(sys.stdin))'"
INIT = "heldout init --data ../table.csv --target binary --drop multiclass --drop regression"
# Each line: its name, what it adds to `data`, its other settings, and the command.
LINES = [
    ("init", None, None, f"{INIT} --drop second --drop cluster --drop stamp"),
    ("check", {}, {}, "heldout check"),
    ("heldout run", {}, {}, COLD + "heldout run"),
    ("heldout run, again", {}, {}, "heldout run"),
    ("snakemake, again", {}, {}, "snakemake"),
    ("predict", {}, {}, "heldout predict ../new.csv --out ../out.csv"),
    ("verify", {}, {}, "heldout verify"),
    ("history", {}, {}, "heldout history"),
    ("snakemake", {}, {}, COLD + "snakemake"),
    ("dvc repro", {}, {}, COLD + "dvc repro"),
    ("Python", {}, {}, f"{API} <config/config.yaml"),
    ("binary", {}, QUICK, COLD + "heldout run"),
    ("replicate", {}, QUICK, "heldout replicate ../new.csv; rm -r data/replications"),
    *(
        (name, {}, QUICK | {"analyses": [name]}, "heldout run")
        for name in ("importance", "learning_curve", "screen", "sensitivity", "permutation")
    ),
    ("subgroups", {}, QUICK | {"analyses": {"subgroups": {"by": "multiclass"}}}, "heldout run"),
    ("simulate", {}, QUICK | {"simulation": {"replicates": 50}}, "heldout simulate"),
    ("multiclass", {"target": "multiclass"}, QUICK, COLD + "heldout run"),
    ("multilabel", {"target": ["binary", "second"]}, QUICK, COLD + "heldout run"),
    (
        "regression",
        {"target": "regression"},
        {"algorithms": {"ridge": {}, "knn": {}}},
        COLD + "heldout run",
    ),
    ("groups", {"group": "cluster"}, QUICK, COLD + "heldout run"),
    ("time", {"time": "stamp"}, QUICK, COLD + "heldout run"),
    ("nested", {}, QUICK | {"selection": {"method": "nested"}}, COLD + "heldout run"),
]
ROLES = ("binary", "multiclass", "regression", "second", "cluster", "stamp")


def write_table(path, rows, columns, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows)).round(4)
    y = x[0] + x[1] * x[2] + rng.normal(size=rows)
    roles = (
        y > 0,
        np.digitize(y, [-1, 0, 1]),
        y,
        y + x[3] > 1,
        np.arange(rows) // 5,
        np.arange(rows),
    )
    table = {f"x{k}": column for k, column in enumerate(x)} | dict(zip(ROLES, roles, strict=True))
    csv.write_csv(pa.table(table), path)


def measure(command):
    start, most = time.perf_counter(), 0
    with Path("../log").open("w") as log:
        process = psutil.Popen(command, shell=True, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(member.memory_full_info().pss for member in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(Path("../log").read_text())
    return time.perf_counter() - start, most / 1e9


def main(rows, columns, pattern=""):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["DVC_NO_ANALYTICS"] = "1"
    with TemporaryDirectory() as top, chdir(top):
        write_table("table.csv", int(rows), int(columns), 0)
        write_table("new.csv", min(int(rows), 5000), int(columns), 1)
        Path("study").mkdir()
        os.chdir("study")
        for name, data, settings, command in LINES:
            if data is not None:
                if not re.search(pattern, name):
                    continue
                data = {"path": "data/table.csv", "target": "binary"} | data
                data["drop"] = [
                    role for role in ROLES if f'"{role}"' not in json.dumps([*data.values()])
                ]
                Path("config/config.yaml").write_text(json.dumps({"data": data} | settings))
            seconds, gigabytes = measure(command)
            print(f"| {name} | {seconds:.1f} s | {gigabytes:.1f} GB |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
