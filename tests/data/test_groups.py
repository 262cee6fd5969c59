"""Subjects that the config does not declare, and tables that only look as if they had some."""

import itertools
import os

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from heldout.cli import init
from heldout.config import parse_config, read_config
from heldout.data.checks import refuse_grave
from heldout.data.collect import collect, conform
from heldout.errors import HeldoutError
from heldout.protocol.outcome import check_parts
from heldout.protocol.partition import partition_at
from heldout.study.layout import CONFIG


def group_check(frame, **data):
    config = parse_config({"data": {"target": "outcome"} | data})
    parts = partition_at(collect(config, frame), config, 0)
    checks = check_parts(parts.development, parts.assignment, config)
    return next(check for check in checks if check.code == "undeclared_group")


def herd(seed=0, sizes=(4,) * 50, noise=0.25):
    """Each animal has a coin toss as its outcome. The index holds the animal and the visit."""
    rng = np.random.default_rng(seed)
    animal = np.repeat(np.arange(len(sizes)), sizes)
    visit = np.concatenate([np.arange(size) + 1 for size in sizes])
    values = rng.normal(size=(len(sizes), 6))[animal] + noise * rng.normal(size=(len(animal), 6))
    frame = pd.DataFrame(values.round(3), index=[animal, visit]).add_prefix("m")
    return frame.assign(outcome=rng.integers(2, size=len(sizes))[animal])


def units_match(table, truth):
    return adjusted_rand_score(np.asarray(truth)[table.row - 1], table.units.ids.astype(str)) == 1


SPELLINGS = {
    "number": lambda animal, visit: 700 + 13 * animal,
    "word": lambda animal, visit: f"k{animal}",
    "suffix": lambda animal, visit: f"{animal}/{visit}",
    "letter": lambda animal, visit: f"Q{animal}{'-abcdefg'[visit]}",
    "no mark": lambda animal, visit: f"A{animal}T{visit}",
    "barcode": lambda animal, visit: f"LAB-{animal % 3}-X{animal}-0{visit}-{7 * animal + visit}",
    "visit first": lambda animal, visit: f"day{visit}_k{animal}",
    "last digit": lambda animal, visit: 5000 + 10 * animal + visit,
    "decimal": lambda animal, visit: 40 + animal + visit / 10,
    "written once": lambda animal, visit: f"k{animal}" if visit == 1 else None,
}


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_offered_grouping_is_the_true_one_and_lifts_the_stop(spelling, by_class, read):
    frame = herd(sizes=np.random.default_rng(1).integers(2, 7, 50))
    animal = frame.index.get_level_values(0)
    frame["zzz"] = list(itertools.starmap(SPELLINGS[spelling], frame.index))
    frame["outcome"] = animal < 25 if by_class else frame.outcome
    frame = frame.reset_index(drop=True)
    fix = group_check(frame).question.fix
    table = read(frame, **fix)
    assert units_match(table, animal)
    assert group_check(frame, **fix).status == "passed"
    config = parse_config({"data": {"target": "outcome"} | fix})
    assert set(conform(frame, table.schema, config, True).units.ids) == set(table.units.ids)


def test_a_code_that_alone_gives_the_outcome():
    frame = herd(noise=100)
    frame = frame.assign(zzz=frame.index.get_level_values(0)).reset_index(drop=True)
    assert group_check(frame.sample(frac=1, random_state=0)).question.fix == {"group": "zzz"}


def test_a_group_for_each_row_is_no_answer():
    frame = herd()
    frame = frame.assign(tag=[f"{a}_{v}" for a, v in frame.index]).reset_index(drop=True)
    assert group_check(frame, group="tag").question.fix["group_pattern"] == "(.*)_"
    assert group_check(frame, group=False).status == "skipped"
    alone = group_check(frame.assign(tag=range(200))[::4], group="tag")
    assert (alone.status, alone.question) == ("failed", None)


def test_without_a_column(read):
    frame = herd().reset_index(drop=True)
    check = group_check(frame)
    assert check.question.fix == {"group_rows": 4}
    assert units_match(read(frame, group_rows=4), frame.index // 4)
    with pytest.raises(HeldoutError, match=r"(?s)`group_rows: 4`.*accept: \[undeclared_group\]"):
        refuse_grave([check])
    assert group_check(
        herd(noise=0.1).sample(frac=1, random_state=0).reset_index(drop=True)
    ).question


def test_what_describes_a_subject_marks_it_and_stays_a_feature(read):
    frame, rng = herd(sizes=(12,) * 40, noise=3), np.random.default_rng(2)
    animal = frame.index.get_level_values(0)
    frame = frame.assign(age=rng.integers(20, 45, 40)[animal], cm=rng.integers(25, size=40)[animal])
    frame = frame.reset_index(drop=True)
    fix = group_check(frame).question.fix
    assert sorted(fix["group"]) == ["age", "cm"]
    assert read(frame, **fix).x.shape[1] == 8


def independent(seed, rows=300):
    rng = np.random.default_rng(seed)
    site, job = rng.integers(3, size=rows), rng.integers(40, size=rows)
    x = rng.normal(size=(rows, 4)) + 2 * rng.normal(size=(3, 4))[site]
    score = x[:, 0] + site + rng.normal(size=40)[job] + rng.normal(size=rows)
    frame = pd.DataFrame(x.round(2)).add_prefix("m")
    frame["age"] = (50 + 5 * x[:, 0]).round()
    frame["born"] = 2020 - frame.age
    return frame.assign(site=np.array(list("abc"))[site], job=[f"j{j}" for j in job], outcome=score)


@pytest.mark.parametrize("order", [[], ["outcome"], ["m0"], ["site", "age"], ["outcome", "m1"]])
@pytest.mark.parametrize("seed", range(2))
def test_independent_rows_pass_however_sorted(seed, order):
    frame = independent(seed)
    frame["outcome"] = frame.outcome > frame.outcome.median() if seed else frame.outcome
    frame = frame.sort_values(order).assign(tube=[f"T-{n // 20}-{n % 20}" for n in range(300)])
    assert group_check(frame).status == "passed"


def test_a_designed_experiment_passes():
    runs = pd.DataFrame(
        itertools.product(range(12), range(14), "pq", range(2)), columns=list("abcd")
    )
    noise = np.random.default_rng(0).normal(size=len(runs)) / 10
    runs["outcome"] = runs.a + np.sqrt(runs.b) + (runs.c == "p") + noise
    assert group_check(runs.drop(columns="d")).status == "passed"


@pytest.mark.parametrize(
    ("file", "target", "fix"),
    [
        ("../cases/subject-id-unlisted-name/table.csv", "outcome", "idnum"),
        ("../cases/subject-id-with-replicate-suffix/table.csv", "outcome", "MouseID"),
        ("../cases/subject-id-written-once/table.csv", "outcome", "patient_id"),
        ("ENB2012_data.xlsx", ["Y1", "Y2"], None),
        ("penguins_raw.csv", "Species", None),
        ("penguins_raw.csv", "Sex", None),
        ("titanic3.csv", "survived", None),
        ("suite/concrete.csv", "strength", None),
        ("suite/glass.csv", 10, None),
    ],
)
def test_public_tables(file, target, fix, shared):
    question = group_check(None, path=str(shared / file), target=target).question
    assert (question and question.fix["group"]) == fix


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame, rng: frame.round(1),
        lambda frame, rng: frame.map(lambda value: float(f"{value:.2g}")),
        lambda frame, rng: frame.astype("float32").astype(float),
        lambda frame, rng: frame.mask(rng.random(frame.shape).argsort(axis=1) < 3),
        lambda frame, rng: frame.round(2).mask(rng.random(frame.shape).argsort(axis=1) < 2),
    ],
)
@pytest.mark.parametrize("rows", [150, 1500])
def test_near_copies_are_one_unit(spoil, rows, read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("m")
    both = pd.concat([frame, spoil(frame[: rows // 2], rng)])
    both["outcome"] = rng.integers(2, size=rows)[both.index]
    assert units_match(read(both), both.index)
    assert read(both, repeats="independent").units.kind == "row"


def test_coarse_rows_with_blanks_are_no_copies(read):
    frame = independent(0, 1000).round(1)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.3)
    table = read(frame)
    assert len(np.unique(table.units.ids)) == len(pd.DataFrame(table.x).drop_duplicates())


def test_too_few_groups_are_not_blamed_on_the_classes():
    frame = independent(0).assign(ward=np.arange(300) % 6)
    with pytest.raises(HeldoutError, match="`site` has 2 groups; at least 3 are needed"):
        group_check(frame[frame.site != "c"], group="site")
    nested = {"data": {"target": "outcome", "group": "ward"}, "selection": {"method": "nested"}}
    with pytest.raises(HeldoutError, match="`ward` has 6 groups; at least 7 are needed"):
        collect(parse_config(nested), frame)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"group": "job", "group_pattern": "(j"}, "not a regular expression"),
        ({"group": "job", "group_pattern": "(.*)_"}, "matches no value of 'job'"),
        ({"group_fill_down": True}, "Name it as `group`"),
        ({"group": "job", "group_rows": 3}, "Keep one of them"),
        ({"group": "job"}, "group_fill_down: true"),
    ],
)
def test_mistakes_in_the_group_keys(data, message, read):
    frame = independent(0)
    frame.loc[5, "job"] = None
    with pytest.raises(HeldoutError, match=message):
        read(frame, **data)


@pytest.mark.parametrize(
    ("name", "tag", "answer", "expected"),
    [
        ("tag", "{}_{}", "yes", {"group": "tag", "group_pattern": "(.*)_"}),
        ("tag", "{}_{}", "no", {}),
        ("patient_id", "P{}", "y", {"group": "patient_id"}),
        ("patient_id", "P{}", "n", {"group": False}),
    ],
)
def test_init_applies_the_answer(name, tag, answer, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = herd()
    frame.assign(**{name: [tag.format(*row) for row in frame.index]}).to_csv("t.csv", index=False)
    main, terminal = os.openpty()
    os.write(main, f"{answer}\n".encode())
    with os.fdopen(terminal) as stdin, os.fdopen(main):
        monkeypatch.setattr("sys.stdin", stdin)
        found = init._settle({"path": "t.csv", "target": "outcome"})
    settings = read_config(CONFIG)
    assert {k: v for k, v in settings["data"].items() if k.startswith("group")} == expected
    assert settings.get("accept") == (None if expected else ["undeclared_group"])
    assert found["ok"]
    assert not any(check["stops"] for check in found["checks"])
