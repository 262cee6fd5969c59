"""Run the calibration suite and print its tables. It resumes from the batches that it has saved.

python scripts/calibrate.py [--runs 1000] [--only REGEX] [--cores N] [--folder work/calibration]
"""

import argparse
import json
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from calibration.cells import CELLS
from calibration.tables import render
from calibration.trials import BATCH, batch
from threadpoolctl import threadpool_limits


def save(cell, number, path):
    with threadpool_limits(1):
        records = batch(cell, number)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".part").write_text(json.dumps(records))
    path.with_suffix(".part").replace(path)
    print(cell.key, (number + 1) * BATCH, file=sys.stderr, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="studies a cell; 0 only prints")
    parser.add_argument("--only", default="", help="cells to run, by 'ASKS DATA METHOD UNITS'")
    parser.add_argument("--cores", type=int, help="all, if left out")
    parser.add_argument("--folder", type=Path, default=Path("work/calibration"))
    options = parser.parse_args()
    folders = {cell.key: options.folder / re.sub(r"\W+", "-", cell.key) for cell in CELLS}
    # Batch by batch across the cells, so that a run that is cut short has some of each.
    wanted = [
        (cell, number, path)
        for number in range(-(-options.runs // BATCH))
        for cell in CELLS
        if re.search(options.only, cell.key)
        and not (path := folders[cell.key] / f"{number}.json").exists()
    ]
    with ProcessPoolExecutor(options.cores) as pool:
        list(pool.map(save, *zip(*wanted, strict=True)))
    results = []
    for cell in CELLS:
        paths = sorted(folders[cell.key].glob("*.json"))
        saved = [record for path in paths for record in json.loads(path.read_text())]
        if ran := [record for record in saved if record]:
            results.append((cell, ran))
        if len(ran) < len(saved):
            print(f"{cell.key}: {len(saved) - len(ran)} studies were refused", file=sys.stderr)
    print(render(results))


if __name__ == "__main__":
    main()
