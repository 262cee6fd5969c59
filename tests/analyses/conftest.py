import json

import numpy as np
import pandas as pd
import pytest

from heldout.analyses.findings import Context
from heldout.analyses.registry import ANALYSES
from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.protocol.evaluation import run_protocol

QUICK = {"ridge": {"grid": {"alpha": [1]}}}


def _context(frame, settings):
    selection = {"method": "holdout"} | settings.get("selection", {})
    config = parse_config({"algorithms": QUICK, **settings, "selection": selection})
    run = run_protocol(collect(config, frame), config, only_primary=True)
    development = run.partition.development
    return Context(
        config, development, run.candidates, run.selection, run.evaluations, run.estimates
    )


@pytest.fixture(scope="session")
def context_of():
    return lambda frame=None, **settings: _context(frame, settings)


@pytest.fixture(scope="session")
def analyse():
    """Run one analysis with these options; its findings must be plain JSON."""

    def analyse(name, frame=None, options=None, **settings):
        context = _context(frame, {"analyses": {name: options}, **settings})
        ANALYSES[name].check(context.config, context.development, context.candidates)
        findings = ANALYSES[name].complete(context)
        json.dumps([findings.tables, findings.facts], allow_nan=False)
        return findings

    return analyse


def _frame(rows=200, seed=0, effect=1.0):
    rng = np.random.default_rng(seed)
    signal, noise = rng.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "signal": signal,
            "noise": np.where(rng.random(rows) < 0.1, np.nan, noise),
            "site": rng.choice(["north", "south", "west"], rows),
            "y": 2 * effect * signal + rng.normal(size=rows),
        }
    )


@pytest.fixture(scope="session")
def make_frame():
    """A numeric target `y` that depends on `signal` alone."""
    return _frame


@pytest.fixture(
    params=[
        "binary",
        "multiclass",
        "multilabel",
        "regression",
        "multioutput",
        "groups",
        "time",
        "both",
    ]
)
def any_study(request):
    """A frame and its `data` section, for each kind of task and of unit."""
    frame, kind = _frame(240), request.param
    y, data = frame.y, {"target": "y"}
    if kind in ("binary", "groups"):
        frame["y"] = np.where(y > 0, "case", "control")
    if kind == "multiclass":
        frame["y"] = pd.cut(y, [-np.inf, -1, 1, np.inf], labels=list("abc")).astype(str)
    if kind in ("multilabel", "multioutput"):
        pair = (y > 0, y > 1) if kind == "multilabel" else (y, y + frame.signal**2)
        frame["y"], frame["z"] = (values * 1 for values in pair)
        data["target"] = ["y", "z"]
    if kind in ("groups", "both"):
        frame["patient"], data["group"] = [f"P{row // 4:03}" for row in frame.index], "patient"
    if kind in ("time", "both"):
        frame["day"], data["time"] = frame.index, "day"
    return frame, data
