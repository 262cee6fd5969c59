import numpy as np
import pandas as pd
import pytest
from scipy import stats

from heldout.config import parse_config
from heldout.data.characteristics import describe
from heldout.data.checks import run_checks
from heldout.data.collect import collect, conform, inferred_settings
from heldout.data.table import TEST
from heldout.errors import HeldoutError
from heldout.protocol.partition import partition_at

CONFIG = parse_config({"data": {"target": "outcome"}})


def failed(table, config=CONFIG):
    checks = run_checks(table, table.units.take(np.arange(0)), config)
    return {check.code: check.message for check in checks if check.status == "failed"}


def test_order_counters_and_drop_change_no_key(patients, read):
    frame = patients()
    other = frame.sample(frac=1, random_state=0).iloc[:, ::-1].assign(n=range(60))
    a, b = read(frame), read(other, drop="DOSE ")
    assert b.schema.dropped == {
        "id": "identifier",
        "n": "row counter",
        "dose": "named in `data.drop`",
    }
    assert a.schema.target == b.schema.target
    np.testing.assert_array_equal(a.key, b.key)


def test_the_users_test_rows_change_nothing_else(patients, read):
    frame = patients().assign(is_test=np.arange(60) >= 40)
    spoiled = frame.copy()
    spoiled.loc[40:, ["age", "town", "outcome", "id"]] = [1, "Aalst", "relapse", "P0"]
    a, b = (read(f, split="is_test") for f in (frame, spoiled))
    a, b = (t.take(np.flatnonzero(t.part != TEST)) for t in (a, b))
    assert (a.schema.features, a.schema.target) == (b.schema.features, b.schema.target)
    np.testing.assert_array_equal(a.x, b.x)
    np.testing.assert_array_equal(a.units.ids, b.units.ids)


def test_stray_words_gaps_and_infinities(patients, read):
    frame = patients().astype({"dose": object})
    frame.loc[:3, "dose"] = ["?", "NA", "inf", "about 5"]
    frame.loc[9, "outcome"] = "NA"
    table = read(frame)
    assert sorted(table.row[np.isnan(table.x[:, 2])]) == [1, 2, 3, 4]
    assert "'about 5' in row 4" in failed(table)["stray_text"]
    assert table.schema.rows_without_target == (10,)
    with pytest.raises(HeldoutError, match="'about 5' in row 4"):
        read(frame, target="dose")


@pytest.mark.parametrize(
    ("labels", "task", "classes"),
    [
        (["None", "relapse"], "binary", ("None", "relapse")),
        (["control", "case", "case"], "binary", ("control", "case")),
        (["a", "b", "b"], "binary", ("b", "a")),
        (["10", "02", "1"], "multiclass", ("1", "02", "10")),
        (["EU", "NA", "AS"], "multiclass", ("AS", "EU", "NA")),
        (range(30, 50), "regression", ()),
    ],
)
def test_task_and_classes(labels, task, classes, patients, read):
    target = read(patients().assign(outcome=np.resize(list(labels), 60))).schema.target
    assert (target.task, target.classes) == (task, classes)


def test_copies_are_one_unit_unless_expected_by_chance(patients, read):
    frame = patients().drop(columns="id")
    twice = pd.concat([frame, frame])
    assert len(set(read(twice).units.ids)) == 60
    assert len(set(read(twice[["town", "outcome"]]).units.ids)) == 120
    assert len(set(read(twice.assign(g=np.arange(120) // 2), group="g").units.ids)) == 30


def test_repeated_subjects_stop_the_run(patients, read):
    frame = patients().assign(PatientID=np.arange(60) // 3)
    with pytest.raises(HeldoutError, match="60 rows come from 20"):
        read(frame)
    assert len(set(read(frame, group="patientid").units.ids)) == 20
    assert "PatientID" in read(frame, group=False).schema.dropped


def test_marks_survive_edits_and_tell_samples_apart(patients, read):
    frame = patients(200)
    marks = set(read(frame).schema.marks)
    for edited in (frame[20:], frame.drop(columns="age"), frame.assign(new=frame.dose / 3)):
        assert marks & set(read(edited).schema.marks)
    for seed in range(1, 20):
        assert not marks & set(read(patients(200, seed)).schema.marks)


def test_new_rows_are_read_into_the_schema(patients, read):
    frame = patients()
    table = read(frame)
    again = conform(frame.iloc[::-1, ::-1], table.schema, CONFIG, labelled=True)
    np.testing.assert_array_equal(again.x, table.x)
    np.testing.assert_array_equal(again.key, table.key)
    new = frame[:2].drop(columns="outcome").assign(town=["Bern", "None"])
    assert conform(new, table.schema, CONFIG, labelled=False).x[:, 3].tolist() == [3, 1]
    with pytest.raises(HeldoutError, match=r"lack the column.*'age'"):
        conform(new.drop(columns="age"), table.schema, CONFIG, labelled=False)


MOODS = "amazed-suprised happy-pleased relaxing-calm quiet-still sad-lonely angry-aggresive"
BACTERIA = {"labels": "micromass/pure_spectra_metadata.csv", "group": "Strain"}


@pytest.mark.parametrize(
    ("file", "target", "more", "task", "shape", "check"),
    [
        ("penguins_raw.csv", "Sex", {}, "binary", (333, 12), "undeclared_group"),
        ("titanic3.csv", "survived", {}, "binary", (1309, 9), "target_leak"),
        ("german.data", 21, {}, "binary", (1000, 20), None),
        ("winequality-red.csv", "quality", {}, "regression", (1599, 11), None),
        (
            "parkinsons_updrs.data",
            "total_UPDRS",
            {"group": "subject#"},
            "regression",
            (5875, 20),
            None,
        ),
        ("bike_day.csv", "cnt", {"time": "dteday"}, "regression", (731, 13), "target_leak"),
        ("micromass/pure_spectra_matrix.csv", "Species", BACTERIA, "multiclass", (571, 1082), None),
        ("otu_medium.csv", "dx", {}, "binary", (60, 2530), "imbalance"),
        ("hcc_survival.csv", "Class", {}, "binary", (132, 49), None),
        ("emotions.arff", MOODS.split(), {}, "multilabel", (593, 72), None),
        ("ENB2012_data.xlsx", ["Y1", "Y2"], {}, "regression", (768, 8), None),
        ("letterdata.csv", "letter", {}, "multiclass", (20000, 16), None),
        ("prostate.data", "lpsa", {"split": "train"}, "regression", (97, 8), None),
        ("aSAH.csv", "outcome", {}, "binary", (113, 6), "target_leak"),
        ("DatasaurusDozen-Long.tsv", "y", {}, "regression", (1846, 2), None),
    ],
)
def test_public_tables(file, target, more, task, shape, check, shared, monkeypatch):
    monkeypatch.chdir(shared)
    data = {"path": file, "target": target, **more}
    table = collect(config := parse_config({"data": data}))
    assert (table.schema.target.task, table.x.shape) == (task, shape)
    assert check is None or check in failed(table, config)
    written = collect(parse_config({"data": data | inferred_settings(config, table)}))
    assert written.schema == table.schema
    np.testing.assert_array_equal(written.x, table.x)


def test_keys_never_change_between_versions(read):
    """Were they to, every existing study would get new test rows."""
    table = read(pd.DataFrame({"a": [0.5, 1.5], "outcome": ["p", "q"]}))
    assert table.key.tolist() == [6855391040686268561, 14873305523490728339]


def test_too_many_classes_are_refused(patients, read):
    with pytest.raises(HeldoutError, match="1,001 classes"):
        read(patients(1001), target="id")


@pytest.mark.parametrize("header", [True, False])
def test_a_file_of_one_new_row(header, patients, tmp_path):
    patients().to_csv(old := tmp_path / "old.csv", index=False, header=header)
    patients().iloc[:1, :-1].to_csv(new := tmp_path / "new.csv", index=False, header=header)
    config = parse_config({"data": {"path": str(old), "target": "outcome" if header else 6}})
    table = collect(config)
    row = conform(new, table.schema, config, labelled=False).x
    np.testing.assert_array_equal(row, table.x[table.row == 1])


def test_characteristics_agree_with_pandas(patients, read):
    table = read(frame := patients())
    found = describe(table)
    age = found.features[1]
    expected = frame.age.describe()[["mean", "std", "25%", "50%", "75%"]].tolist()
    assert [age.mean, age.sd, age.q1, age.median, age.q3] == pytest.approx(expected)
    assert found.targets[0].counts == frame.outcome.value_counts().to_dict()
    assert describe(table.take(np.arange(0))).features[1].mean is None


def test_rows_that_repeat_by_chance_come_in_random_order(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(["p", "q"], 2000) for name in ("a", "b", "outcome")})
    table = read(frame)
    assert "target_leak" not in failed(table)
    assert np.mean(table.y[1:] == table.y[:-1]) == pytest.approx(0.5, abs=0.05)
    np.testing.assert_array_equal(read(frame[::-1]).y, table.y)
    assert "'a'" in failed(read(frame.assign(outcome=frame.a)))["target_leak"]


def test_a_time_named_after_init_is_no_feature(patients, read):
    frame = patients()
    edited = read(frame, **inferred_settings(CONFIG, read(frame)), time="seen")
    assert edited.schema.features == read(frame, time="seen").schema.features
    typed = read(frame, time="seen", types={"seen": "date"})
    assert any("a feature too" in c.message for c in run_checks(typed, typed.units, CONFIG))


def test_a_class_of_the_test_rows_alone_is_named_as_such(patients, read):
    frame = patients().assign(part=["train"] * 40 + ["test"] * 20)
    frame.loc[55:, "outcome"] = "other"
    with pytest.raises(HeldoutError, match="to the test rows alone"):
        read(frame, split="part")
    assert len(read(frame, split="part", task="multiclass").schema.target.classes) == 3


def test_bytes_are_text_and_an_array_is_no_table(patients, read):
    frame = patients()
    schema = read(frame.assign(outcome=frame.outcome.str.encode("utf-8"))).schema
    assert schema.target == read(frame).schema.target
    with pytest.raises(HeldoutError, match="not ndarray"):
        conform(frame.to_numpy(), schema, CONFIG, labelled=False)


@pytest.mark.parametrize("name", ["patient_nbr", "PATNO", "PTID", "RID", "eid"])
def test_subjects_under_the_names_of_public_cohorts(name, patients, read):
    with pytest.raises(HeldoutError, match="marks repeated subjects"):
        read(patients().assign(**{name: 1000 + np.arange(60) // 3 * 13}))


def test_labels_that_are_one_number_are_not_merged_in_silence(patients, read):
    frame = patients().assign(outcome=["1.1", "1.10", "2"] * 20)
    assert "'1.1' and '1.10' in 'outcome'" in failed(read(frame))["reading"]
    assert "reading" not in failed(read(frame, task="regression"))


def rows_tested(frame, **data):
    config = parse_config({"data": {"target": "outcome"} | data})
    return set(partition_at(collect(config, frame), config, 0).test.row.tolist())


def test_rows_that_agree_in_the_drawing_columns_of_format_1_are_drawn_apart(patients):
    frame = patients(600)
    towns = frame.town[[row - 1 for row in rows_tested(frame, drawn_by=["town"])]]
    assert stats.chisquare(towns.value_counts().reindex(frame.town.unique())).pvalue > 0.001
