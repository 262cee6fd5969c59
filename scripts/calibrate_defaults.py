"""False findings and coverage with every default: cross-validation, races and the ensemble.

    python scripts/calibrate_defaults.py CELL [--runs 100] [--first 0]

It prints running totals, so it can be stopped at any time.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score, root_mean_squared_error

import heldout

ROWS, NEW_ROWS, LEVEL = 200, 5000, 0.9


def draw(cell, rows, rng):
    x = pd.DataFrame(rng.normal(size=(rows, 5))).add_prefix("x")
    signal = (x.x0 + x.x1 * x.x2) * (cell != "noise")
    if cell == "regression":
        return x, signal + rng.normal(size=rows)
    return x, pd.Series(rng.binomial(1, expit(1.5 * signal)))


def study(cell, seed):
    rng = np.random.default_rng(seed)
    (x, y), (new, truth) = draw(cell, ROWS, rng), draw(cell, NEW_ROWS, rng)
    config = {"seed": seed, "data": {"target": "y"}, "final_model": "evaluated"}
    result = heldout.compare(x.assign(y=y), config)
    summary, found = result.summary, result.predict(new, LEVEL)
    if cell == "regression":
        score = root_mean_squared_error(truth, found.prediction)
        held = truth.between(found.low, found.high)
    else:
        score = roc_auc_score(truth, found.probability_1)
        held = [str(label) in each for label, each in zip(truth, found["set"], strict=True)]
    algorithms = summary["algorithms"].values()
    claims = [each["beats_baseline"] for each in algorithms]
    claims += [each["significant"] for each in summary["comparisons"]]
    return {
        "ensemble chosen": summary["chosen"] == "ensemble",
        "beats the baseline": summary["beats_baseline"],
        "any finding": any(claims),
        "interval holds": summary["headline"]["low"] <= score <= summary["headline"]["high"],
        "conformal holds": np.mean(held),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cell", choices=["noise", "binary", "regression"])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options, totals = parser.parse_args(), Counter()
    for run in range(options.runs):
        totals.update(study(options.cell, options.first + run))
        shares = (f"{name} {total / (run + 1):.1%}" for name, total in totals.items())
        print(f"{options.cell}, {run + 1} runs:", ", ".join(shares), flush=True)


if __name__ == "__main__":
    main()
