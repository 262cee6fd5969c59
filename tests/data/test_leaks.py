import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

from heldout.config import parse_config
from heldout.data.checks import refuse_grave
from heldout.data.collect import collect
from heldout.errors import HeldoutError
from heldout.protocol.outcome import check_parts
from heldout.protocol.partition import partition_at


def leak_check(frame, data, **settings):
    config = parse_config({"data": data} | settings)
    parts = partition_at(collect(config, frame), config, 0)
    checks = check_parts(parts.development, parts.assignment, config)
    return next(check for check in checks if check.code == "target_leak")


def stops_for(frame, seed=1, **data):
    question = leak_check(frame, data, seed=seed).question
    return sorted(question.fix["drop"]) if question else []


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    ("file", "target", "columns"),
    [
        ("titanic3.csv", "survived", ["boat"]),
        ("aSAH.csv", "outcome", ["gos6"]),
        ("bike_day.csv", "cnt", ["casual", "registered"]),
        ("ENB2012_data.xlsx", ["Y1", "Y2"], []),
        ("penguins_raw.csv", "Species", []),
        ("otu_medium.csv", "dx", []),
    ],
)
def test_public_tables(file, target, columns, seed, shared):
    assert stops_for(None, seed, path=str(shared / file), target=target) == columns


@pytest.mark.parametrize("dataset", ["iris", "wine", "breast_cancer", "digits"])
def test_easy_tables_do_not_stop(dataset):
    assert not any(stops_for(None, seed, dataset=dataset) for seed in range(4))


def test_nor_do_classes_that_several_measurements_separate():
    iris = load_iris(as_frame=True).frame
    assert not stops_for(iris[iris.target < 2], target="target")


def test_nor_does_the_only_feature_or_a_strong_one():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 300))
    assert not stops_for(pd.DataFrame({"x": x, "y": x > 0}), target="y")
    assert not stops_for(pd.DataFrame({"x": x, "y": 2 * x}), target="y")
    assert not stops_for(pd.DataFrame({"x": x, "z": other, "y": 3 * x + noise}), target="y")
    marker = pd.DataFrame({"x": x + 3.5 * (noise > 0), "z": other, "y": noise > 0})
    assert not stops_for(marker, target="y")


def test_leaks_stand_out_even_among_good_predictors():
    frame = load_breast_cancer(as_frame=True).frame
    ill, noise = frame.target == 0, np.random.default_rng(0).random(len(frame))
    leaks = {
        "dose": np.where(ill, noise, np.nan),
        "ward": np.where(ill, "oncology", "home"),
        "bill": 5 * ill + noise,
    }
    for name, values in leaks.items():
        assert stops_for(frame.assign(**{name: values}), target="target") == [name]
    assert stops_for(frame.assign(**leaks), target="target") == sorted(leaks)


def test_a_numeric_target_is_given_away_by_its_terms_a_copy_or_its_bands():
    height, weight, age, y = np.random.default_rng(0).uniform(1, 2, size=(4, 300))
    frame = pd.DataFrame({"height": height, "weight": weight, "age": age})
    assert stops_for(frame.assign(y=weight / height**2), target="y") == ["height", "weight"]
    assert stops_for(frame.assign(y=age - 5 * weight), target="y") == ["age", "weight"]
    assert stops_for(frame.assign(y=y, log=np.log(y)), target="y") == ["log"]
    assert stops_for(frame.assign(y=y, band=pd.qcut(y, 4, list("dbca"))), target="y") == ["band"]


def test_the_stop_gives_both_answers_and_each_lifts_it(patients):
    frame = patients(200)
    frame["dose"] = frame.dose.where(frame.outcome == "relapse")
    data = {"target": "outcome"}
    with pytest.raises(HeldoutError, match=r"(?s)'dose'.*\?.*data.drop.*accept: \[target_leak\]"):
        refuse_grave([leak_check(frame, data)])
    assert leak_check(frame, data | {"drop": "dose"}).status == "passed"
    accepted = leak_check(frame, data, accept=["target_leak"])
    assert (accepted.status, accepted.question) == ("accepted", None)
    with pytest.raises(HeldoutError, match="Did you mean 'target_leak'"):
        leak_check(frame, data, accept=["target_leek"])
