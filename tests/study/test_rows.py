"""Rows keep their parts, and looks are counted, through edits whose truth the test keeps."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.table import PARTS
from heldout.errors import HeldoutError
from heldout.protocol.partition import partition_at
from heldout.study.layout import StudyPaths
from heldout.study.ledger import on_same_data, read_looks, record
from heldout.study.looks import look_basis, new_look
from heldout.study.rows import place_rows

PATHS = StudyPaths()
NOTHING_SWEPT = SimpleNamespace(sweeps={}, chosen="none")


@pytest.fixture(autouse=True)
def _in_a_new_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cohort(rng, rows, first=0):
    """The index says who each row is. The file never has it, but for the column `id`."""
    site, ill = rng.integers(3, size=rows), rng.random(rows) < 0.4
    values = np.exp(rng.normal(size=(rows, 6)) / 2 + 0.3 * ill[:, None] + 0.2 * site[:, None])
    frame = pd.DataFrame(100 * values, index=np.arange(first, first + rows)).add_prefix("x")
    frame["site"], frame["y"] = np.array(["a", "b", "c"])[site], np.where(ill, "ill", "well")
    return frame.round(3).assign(id=[f"P{index:05}" for index in frame.index])


def run(frame, identified=False, data=(), **settings):
    """What a run on this table would test, and what its verdict would say."""
    frame.drop(columns=[] if identified else "id").to_csv("table.csv", index=False)
    config = parse_config({"data": {"path": "table.csv", "target": "y", **dict(data)}} | settings)
    rows = place_rows(table := collect(config), config, StudyPaths(config.name))
    rows.record()
    parts = partition_at(rows.placement.apply(table), config, 0)
    basis = look_basis(config, parts.development, rows)
    record([new_look(basis, [parts.test], [NOTHING_SWEPT], "job", PATHS)], [PATHS.ledger])
    part = pd.Series(np.array(PARTS)[parts.assignment.part], frame.index[parts.assignment.row - 1])
    return SimpleNamespace(
        part=part.sort_index(),
        test=set(part.index[part == "test"]),
        explored=set(part.index[part.isin(["train", "holdout"])]),
        test_explored=rows.test_explored,
        looks=len(on_same_data(read_looks([PATHS.ledger]), basis["marks"])),
    )


def measured(frame):
    return list(frame.select_dtypes("float"))


def one_of(rng, frame):
    return measured(frame)[rng.integers(len(measured(frame)))]


def correct(rng, frame):
    column = one_of(rng, frame)
    wrong = rng.random(len(frame)) < 0.05
    return frame.assign(**{column: frame[column].mask(wrong, rng.permutation(frame[column]))})


def transform(rng, frame):
    values = frame[column := one_of(rng, frame)]
    return frame.assign(**{column: rng.choice([-1, 1]) * np.log(values - values.min() + 1)})


def rounded(rng, frame):
    digits = {c: 2 - int(np.floor(np.log10(frame[c].std()))) for c in measured(frame)}
    return frame.round({column: int(count - rng.integers(2)) for column, count in digits.items()})


def renormalise(rng, frame):
    values = frame[measured(frame)]
    return frame.assign(**dict(((values - values.mean()) / values.std() + rng.normal()).items()))


def relabel(rng, frame):
    old = frame[column := rng.choice(["y", "site"])].unique()
    new = [f"label{n}" for n in rng.choice(1000, len(old), replace=False)]
    return frame.assign(**{column: frame[column].map(dict(zip(old, new, strict=True)))})


def add_rows(rng, frame):
    """Like the present ones in each column, whatever has been done to it."""
    new = pd.DataFrame({c: rng.choice(frame[c], 25) for c in frame}).astype(frame.dtypes)
    new.index = rng.integers(10**4, 10**9) + np.arange(25)
    return pd.concat([frame, new.assign(id=[f"P{index}" for index in new.index])])


def one_site(rng, frame):
    return frame[frame.site == frame.site.iloc[0]] if len(frame) > 250 else frame


EDITS = [
    correct,
    transform,
    rounded,
    renormalise,
    relabel,
    add_rows,
    one_site,
    lambda rng, frame: frame.rename(columns={one_of(rng, frame): f"z{rng.integers(10**9)}"}),
    lambda rng, frame: frame.assign(**{f"z{rng.integers(10**9)}": rng.normal(size=len(frame))}),
    lambda rng, frame: frame.drop(columns=[one_of(rng, frame)] * (len(measured(frame)) > 4)),
    lambda rng, frame: frame[rng.permutation(frame.columns)],
    lambda rng, frame: frame.sample(frac=1, random_state=rng),
    lambda rng, frame: frame[rng.random(len(frame)) > 0.05],
]


def shown(frame, test):
    """What a model and its score can depend on: the values, but no name, spelling or order."""
    frame = frame.sort_index().drop(columns="id")
    codes = [frame[c] if c in measured(frame) else frame[c].factorize()[0] for c in frame]
    columns = sorted(np.asarray(c, dtype=float).tobytes() for c in codes if np.ptp(c))
    return (*columns, tuple(frame.index), frozenset(test))


@pytest.mark.parametrize("identified", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_no_explored_row_is_tested_unannounced_and_every_look_counts_once(seed, identified):
    rng = np.random.default_rng(seed)
    frame, study_seed = cohort(rng, 400), 1
    before = run(frame, identified)
    explored, looks = before.explored, {(1, shown(frame, before.test))}
    for _ in range(6):
        for edit in rng.choice(len(EDITS), rng.integers(1, 4)):
            frame = EDITS[edit](rng, frame)
        redrawn = rng.random() < 0.15
        now = run(frame, identified, seed=(study_seed := study_seed + redrawn))
        assert now.test_explored == len(now.test & explored)
        if not redrawn:
            both = now.part.index.intersection(before.part.index)
            assert (now.part[both] == before.part[both]).all()
        looks.add((study_seed, shown(frame, now.test)))
        assert now.looks == len(looks)
        before, explored = now, explored | now.explored


@pytest.fixture
def frame():
    return cohort(np.random.default_rng(0), 400)


def test_the_first_draw_is_that_of_compare(frame):
    config = parse_config({"data": {"target": "y"}})
    rows = partition_at(collect(config, frame.drop(columns="id")), config, 0).test.row
    assert run(frame).test == set(rows - 1)


def test_rows_that_come_back_have_their_parts(frame):
    first, rng = run(frame), np.random.default_rng(1)
    for site in "abc":
        some = run(renormalise(rng, frame[frame.site == site]).sample(frac=1, random_state=rng))
        assert some.part.equals(first.part[some.part.index])
    again = run(transform(rng, frame))
    assert again.part.equals(first.part)
    assert again.looks == 5


def test_an_identifier_carries_rows_whose_features_are_all_new(frame):
    first, rng = run(frame, True), np.random.default_rng(1)
    other = cohort(rng, 400).assign(y=frame.y).sample(frac=1, random_state=rng)
    assert run(other, True).part.equals(first.part)


def test_an_identifier_carries_rows_that_were_measured_again(frame):
    first, rng = run(frame, True), np.random.default_rng(1)
    frame.loc[:150, measured(frame)] = cohort(rng, 400)[measured(frame)]
    assert run(frame.sample(frac=1, random_state=rng), True).part.equals(first.part)


@pytest.mark.parametrize("change", [lambda f: f.sort_values("x0"), lambda f: f.drop(index=300)])
def test_identifiers_that_are_dealt_anew_mislead_nothing(frame, change):
    first, edited = run(frame, True), change(frame).round(1)
    now = run(edited.assign(id=frame.id[: len(edited)].to_numpy()), True)
    assert now.part.equals(first.part[now.part.index])


@pytest.mark.parametrize("identified", [True, False])
def test_another_table_stops_the_run_until_the_file_is_deleted(frame, identified):
    run(frame.sort_values("y").assign(id=frame.id.to_numpy()), identified)
    other = cohort(np.random.default_rng(1), 400).sort_values("y").assign(id=frame.id.to_numpy())
    with pytest.raises(HeldoutError, match=r"(?s)cannot be matched.*delete config/rows.lock"):
        run(other, identified)
    PATHS.rows.unlink()
    now = run(other, identified)
    assert (now.looks, now.test_explored) == (1, 0)


@pytest.mark.parametrize(("before", "after"), [(40, 1500), (400, 400), (1500, 200)])
def test_unrelated_tables_of_few_columns_are_not_matched_by_chance(before, after):
    rng = np.random.default_rng(0)
    run(cohort(rng, before)[["x0", "x1", "y", "id"]])
    with pytest.raises(HeldoutError, match="cannot be matched"):
        run(cohort(rng, after)[["x0", "x1", "y", "id"]])


def test_rows_that_can_no_longer_be_told_apart_stop_the_run(frame):
    run(frame)
    with pytest.raises(HeldoutError, match="could become test rows"):
        run(frame[["x0", "y", "id"]].round(-2).sample(frac=1, random_state=0))


def test_new_rows_fill_the_shares(frame):
    for rows in (100, 101, 102, 103, 250, 400):
        assert len(run(frame[:rows]).test) == pytest.approx(rows / 5, abs=2)


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"partition": {"test": 0.3}}, {"data": {"group": "family"}}]
)
def test_a_new_draw_is_announced(frame, change):
    frame = frame.assign(family=[f"F{index % 80}" for index in frame.index])
    first = run(frame, data={"group": False})
    now = run(frame, **{"data": {"group": False}} | change)
    assert now.test_explored == len(now.test & first.explored) > 0


def test_nested_cross_validation_explores_every_row_but_does_not_accuse_itself(frame):
    nested = {"selection": {"method": "nested"}}
    for _ in range(2):
        config = parse_config({"data": {"path": "table.csv", "target": "y"}} | nested)
        frame.drop(columns="id").to_csv("table.csv", index=False)
        (rows := place_rows(collect(config), config, PATHS)).record()
        assert rows.test_explored == 0
    assert run(frame).test_explored == 80


def test_groups_keep_their_parts_when_renamed_and_take_their_new_rows_along(frame):
    frame = frame.assign(family=[f"F{index % 80}" for index in frame.index])
    first = run(frame[:300], data={"group": "family"})
    renamed = frame.drop(columns="family").assign(kin=[f"K{79 - i % 80}" for i in frame.index])
    now = run(renamed, data={"group": "kin"})
    assert now.part[:300].equals(first.part)
    assert (now.part.groupby(renamed.kin).nunique() == 1).all()


def test_in_time_the_periods_stay(frame):
    frame = frame.assign(day=pd.date_range("2020-01-01", periods=400))
    first = run(frame[:350], data={"time": "day"})
    shorter = run(frame[:330], data={"time": "day"})
    assert shorter.part.equals(first.part[:330])
    frame.loc[5, "day"] = frame.day[340]  # An explored row's date is corrected.
    now = run(frame, data={"time": "day"})
    assert now.part[5] == "excluded"
    assert now.test == first.test | set(range(350, 400))


def test_a_row_that_becomes_a_copy_of_an_explored_one_is_not_tested(frame):
    first = run(frame, True)
    tested, explored = min(first.test), min(first.explored)
    frame.loc[tested, frame.columns[:-1]] = frame.loc[explored, frame.columns[:-1]]
    assert run(frame, True).test == first.test - {tested}


def test_studies_of_two_outcomes_do_not_count_each_others_looks(frame):
    assert run(frame, name="a").looks == 1
    assert run(frame, name="b", data={"target": "site"}).looks == 1
    assert run(frame, name="c", seed=2).looks == 2


def test_the_file_is_small_and_a_users_file_is_not_overwritten(frame, tmp_path):
    run(frame)
    assert PATHS.rows.stat().st_size < (tmp_path / "table.csv").stat().st_size / 2
    PATHS.rows.write_text("mine")
    with pytest.raises(HeldoutError, match="file of your own"):
        run(frame)
    assert PATHS.rows.read_text() == "mine"
