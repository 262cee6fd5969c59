"""`heldout clean`: old scores, predictions and reports stay; what can be made again goes."""

import shutil
from argparse import Namespace

from heldout.study.layout import SPECS, UNFINISHED, WORK
from heldout.study.lock import lock_study
from heldout.study.publish import published

BULKY = ("collect", "partition", "refit", "figures")


def main(arguments: Namespace) -> None:
    lock_study()
    current = {entry.name for entry in published()}
    old = [f for stage in BULKY for f in WORK.glob(f"{stage}-*") if f.name not in current]
    folders = [*old, SPECS, UNFINISHED]
    freed = sum(p.stat().st_size for folder in folders for p in folder.rglob("*") if p.is_file())
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    print(f"Freed {freed / 1e6:.1f} MB of old tables, models and figures in {WORK}/.")
    print("For DVC's cache: dvc gc --all-commits --all-experiments")
