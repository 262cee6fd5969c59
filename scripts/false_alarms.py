"""How often `undeclared_group` stops independent rows, and how often it finds hidden subjects.

python scripts/false_alarms.py [--tables 1000] [--seed 0]
"""

import argparse
import itertools
import time
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn import datasets

from heldout.config import parse_config
from heldout.data.checks import Check
from heldout.data.collect import collect
from heldout.errors import HeldoutError
from heldout.protocol.outcome import check_parts
from heldout.protocol.partition import partition_at


def clinic(rng: Generator, rows: int) -> pd.DataFrame:
    """Derived columns, sites that differ, many diagnoses, dates and gaps."""
    site = rng.integers(rng.integers(2, 9), size=rows)
    age, height = rng.integers(18, 90, rows), rng.normal(170, 9, rows).round()
    weight = (height - 95 + rng.normal(0, 12, rows)).round(1)
    diagnosis = np.minimum(rng.zipf(1.3, rows), 150)
    labs = rng.lognormal(size=(rows, rng.integers(1, 12))) * rng.lognormal(0, 0.4, (9, 1))[site]
    frame = pd.DataFrame(labs.round(2)).add_prefix("lab")
    frame = frame.mask(rng.random(frame.shape) < rng.uniform(0, 0.6, frame.shape[1]))
    score = age / 20 + np.log(labs[:, 0]) + rng.normal(size=151)[diagnosis] + site / 4
    return frame.assign(
        site=[f"site {each}" for each in site],
        age=age,
        band=[f"{10 * (years // 10)}-{10 * (years // 10) + 9}" for years in age],
        height=height,
        weight=weight,
        bmi=(1e4 * weight / height**2).round(1),
        diagnosis=[f"{'CEIJK'[code % 5]}{code // 4}.{code % 4}" for code in diagnosis],
        seen=np.datetime64("2021-01-01") + rng.integers(rng.choice([40, 900]), size=rows),
        remark=rng.choice(["late", "redrawn", "no consent form", *[None] * 20], rows),
        y=score + rng.logistic(size=rows) * rng.uniform(0.2, 2),
    )


def survey(rng: Generator, rows: int) -> pd.DataFrame:
    country, items = rng.integers(rng.integers(3, 60), size=rows), rng.integers(3, 40)
    traits = rng.normal(size=(rows, 2)) + rng.normal(0, 0.5, (60, 2))[country]
    answers = 3 + traits @ rng.uniform(-1, 1, (2, items)) + rng.normal(0, 0.7, (rows, items))
    frame = pd.DataFrame(answers.round().clip(1, 5)).add_prefix("q")
    income = np.exp(10 + traits[:, 0] / 2).round(-3)
    y = traits[:, 1] + rng.normal(size=rows)
    return frame.assign(country=100 + 7 * country, income=income, y=y)


def counts(rng: Generator, rows: int) -> pd.DataFrame:
    rows, taxa = min(rows, 300), rng.integers(20, 400)
    y = rng.normal(size=rows)
    mean = np.exp(rng.normal(0, 2, taxa) + np.outer(y, rng.normal(0, 0.4, taxa)))
    drawn = rng.negative_binomial(0.5, 0.5 / (0.5 + mean * rng.lognormal(0, 0.7, (rows, 1))))
    return pd.DataFrame(drawn).add_prefix("otu").assign(y=y)


def textbook(rng: Generator, rows: int) -> pd.DataFrame:
    """scikit-learn's generators: clusters, curved surfaces and nearly noiseless functions."""
    seed, noise = int(rng.integers(2**31)), rng.choice([0.01, 0.1, 0.5])
    makers = [
        lambda: datasets.make_blobs(rows, rng.integers(2, 9), centers=6, random_state=seed),
        lambda: datasets.make_classification(rows, n_informative=5, random_state=seed),
        lambda: datasets.make_moons(rows, noise=noise, random_state=seed),
        lambda: datasets.make_swiss_roll(rows, noise=noise, random_state=seed),
        lambda: datasets.make_friedman1(rows, noise=noise, random_state=seed),
        lambda: datasets.make_friedman2(rows, noise=noise, random_state=seed),
    ]
    x, y = makers[rng.integers(len(makers))]()
    return pd.DataFrame(x.round(rng.integers(1, 6))).add_prefix("x").assign(y=y)


def spectra(rng: Generator, rows: int) -> pd.DataFrame:
    amounts, at = rng.random((rows, 3)), np.linspace(0, 1, rng.integers(10, 120))
    curves = amounts @ np.exp(-(((at - rng.random((3, 1))) / 0.2) ** 2))
    frame = pd.DataFrame(curves + rng.normal(0, 0.01, curves.shape)).add_prefix("nm")
    return frame.round(4).assign(y=amounts[:, 0] + rng.normal(0, 0.05, rows))


def experiment(rng: Generator, rows: int) -> pd.DataFrame:
    """Varieties, doses and two-level factors, crossed, in blocks or with replicates together."""
    sizes = [rng.integers(2, 20), rng.integers(2, 13), *[2] * rng.integers(3), rng.integers(2, 5)]
    sizes[-1] = max(sizes[-1], -(-40 // np.prod(sizes[:-1])))
    runs = np.array(list(itertools.product(*map(range, sizes))))
    y = rng.normal(size=20)[runs[:, 0]] + np.sqrt(runs[:, 1]) + runs[:, 2:-1].sum(axis=1)
    frame = pd.DataFrame(runs[:, 2:-1]).add_prefix("factor")
    frame = frame.assign(variety=[f"V{each}" for each in runs[:, 0]], dose=2.0 ** runs[:, 1])
    frame = frame.assign(**{"block": runs[:, -1]} if rng.random() < 0.5 else {})
    frame = frame.assign(**{"ph": rng.normal(7, 1, len(y)).round(1)} if rng.random() < 0.5 else {})
    return frame.assign(y=y + rng.normal(0, rng.uniform(0.1, 1.5), len(y)))


INDEPENDENT = (clinic, survey, counts, textbook, spectra, experiment)


def as_saved(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    """With a numeric outcome or classes, sorted or not, and often numbered afterwards."""
    if frame.y.nunique() > 10 and (cuts := [[], [0.5], [0.8], [0.25, 0.5, 0.75]][rng.integers(4)]):
        frame = frame.assign(y=np.searchsorted(frame.y.quantile(cuts), frame.y))
    a, b = rng.choice(frame.columns[:-1], 2, replace=False)
    frame = frame.sort_values([[], ["y"], [a], ["y", a], [a, b]][rng.integers(5)], kind="stable")
    numbers = np.arange(len(frame))
    codes = [
        None,
        numbers + 1,
        [f"S{n:04}" for n in numbers],
        [f"P{n // 96 + 1}_{'ABCDEFGH'[n % 96 // 12]}{n % 12 + 1:02}" for n in numbers],
    ][rng.integers(4)]
    return frame if codes is None else frame.assign(code=codes)


MARKS: dict[str, Callable[[int, int], object]] = {
    "a number": lambda subject, visit: 200 + subject,
    "a text": lambda subject, visit: f"k{subject}",
    "a prefix": lambda subject, visit: f"{subject}_{visit}",
    "written once": lambda subject, visit: f"k{subject}" if visit == 0 else None,
    "no column": lambda subject, visit: None,
    "no column, shuffled": lambda subject, visit: None,
}


def subjects(rng: Generator, mark: str) -> pd.DataFrame:
    """20 to 150 subjects of 2 to 8 rows, who hold 60% to 98% of the variance; coin-toss labels."""
    sizes, columns = rng.integers(2, 9, rng.integers(20, 151)), rng.integers(4, 30)
    subject, share = np.repeat(np.arange(len(sizes)), sizes), rng.uniform(0.6, 0.98)
    x = rng.normal(0, share**0.5, (len(sizes), columns))[subject]
    frame = pd.DataFrame(x + rng.normal(0, (1 - share) ** 0.5, x.shape)).round(2).add_prefix("x")
    frame["q"] = [MARKS[mark](each, k) for each, size in enumerate(sizes) for k in range(size)]
    frame["y"] = rng.integers(2, size=len(sizes))[subject]
    return frame.sample(frac=1, random_state=rng) if "shuffled" in mark else frame


def checked(frame: pd.DataFrame) -> Check:
    config = parse_config({"data": {"target": "y"}})
    parts = partition_at(collect(config, frame), config, 0)
    checks = check_parts(parts.development, parts.assignment, config)
    return next(check for check in checks if check.code == "undeclared_group")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tally: dict[str, Counter[str]] = {}
    for number in range(arguments.tables + arguments.tables * 3 // 10):
        rng = np.random.default_rng([arguments.seed, number])
        if number < arguments.tables:
            kind = (make := INDEPENDENT[number % len(INDEPENDENT)]).__name__
            frame = as_saved(rng, make(rng, int(40 * 50 ** rng.random())))
        else:
            frame = subjects(rng, kind := list(MARKS)[number % len(MARKS)])
        try:
            check = checked(frame.reset_index(drop=True))
            result, message = "stopped" if check.question else check.status, check.message
        except HeldoutError as error:
            result, message = "refused", error.problem
        if kind not in MARKS and result in ("stopped", "refused"):
            print(f"{number} {kind}: {message}")
        for name in (kind, "subjects" if kind in MARKS else "independent"):
            tally.setdefault(name, Counter())[result] += 1
    print(pd.DataFrame(tally).T.fillna(0).astype(int), f"{time.process_time():.0f} s", sep="\n")


if __name__ == "__main__":
    main()
