"""`heldout clean`: old scores, predictions and reports stay; what can be made again goes."""

import re
from argparse import Namespace

from heldout.study.index import published, study_paths
from heldout.study.lock import lock_study
from heldout.study.store import job_folders, manifest, remove_drafts, remove_job

BULKY = re.compile("(collect|partition|refit|figures)[-/]")


def main(arguments: Namespace) -> None:
    lock_study(paths := study_paths())
    remove_drafts(paths)
    current, freed = {entry.name for entry in published(paths)}, 0
    for folder in job_folders(paths.work):
        name = folder.relative_to(paths.work).as_posix()
        if BULKY.match(name) and name not in current:
            files = (folder / file for file in manifest(folder))
            freed += sum(file.stat().st_size for file in files if file.exists())
            remove_job(folder)
    print(f"Freed {freed / 1e6:.1f} MB of old tables, models and figures in {paths.work}/.")
    print("For DVC's cache: dvc gc --all-commits --all-experiments")
