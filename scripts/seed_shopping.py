"""On pure noise, a user tries 10 seeds and keeps the best. How often does a claim stand?

python scripts/seed_shopping.py [USERS]
"""

import sys

import numpy as np
import pandas as pd

import heldout
from heldout.stats.verdicts import conclude

SEEDS, ROWS, FEATURES = 10, 200, 5


def shop(user):
    """Whether the best seed's claim stands as the only look, and as one of ten."""
    rng = np.random.default_rng(user)
    frame = pd.DataFrame(rng.normal(size=(ROWS, FEATURES))).add_prefix("x")
    frame["y"] = rng.integers(2, size=ROWS)
    config = {"data": {"target": "y"}, "algorithms": {"logistic": {"grid": {"C": [0.1, 1]}}}}
    config["selection"] = {"method": "holdout"}
    outcomes = [heldout.compare(frame, config | {"seed": s}).outcome for s in range(SEEDS)]
    best = min(outcomes, key=lambda outcome: outcome.verdicts.headline.p_adjusted)
    target = best.development.table.schema.target
    counted = conclude(best.estimates, best.selection.chosen, target, best.config.inference, SEEDS)
    return best.verdicts.headline.significant, counted.headline.significant


def main(users=500):
    rates = np.mean([shop(user) for user in range(users)], axis=0)
    for name, rate in zip(("uncorrected", "corrected for the looks"), rates, strict=True):
        print(f"{name}: {rate:.1%} ± {np.sqrt(rate * (1 - rate) / users):.1%} of {users} users")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
