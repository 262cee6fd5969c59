"""Each format, written by its own library, gives the table of the frame that went in."""

import shutil
import subprocess
from datetime import time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from heldout.config import parse_config
from heldout.data import limits, readers
from heldout.data.collect import conform
from heldout.data.raw import texts
from heldout.errors import HeldoutError


def cells(path, **data):
    raw = readers.read_file(path, parse_config({"data": data}).data, [])
    return dict(zip(raw.names, map(texts, raw.columns), strict=True))


def values(table, name):
    index = [feature.name for feature in table.schema.features].index(name)
    return table.x[table.row.argsort(), index]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_and_missing_codes(suffix, patients, read, tmp_path, assert_same):
    frame = patients().assign(pain=np.resize([1, 2, 3, 5, 7], 60))
    frame["seen"] = frame["seen"].dt.date
    coded = frame.assign(outcome=(frame["outcome"] == "relapse") + 1).astype({"age": object})
    labels = {"outcome": {1: "None", 2: "relapse"}, "pain": {1: "least", 7: "worst"}}
    if suffix == "sav":
        coded.loc[3, "age"], missing = 999, {"missing_ranges": {"age": [999]}}
    else:
        coded.loc[3, "age"], missing = "a", {"missing_user_values": {"age": ["a"]}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(coded, path := tmp_path / f"a.{suffix}", variable_value_labels=labels, **missing)
    table = read(path)
    assert_same(table, read(frame.assign(age=frame["age"].mask(frame.index == 3))))
    assert "7 is 'worst'" in table.schema.notes[0]
    assert cells(path, types={"pain": "category"})["pain"][:2] == ["least", "2"]
    assert set(cells(path, types={"outcome": "number"})["outcome"]) == {"1", "2"}
    new = conform(path, table.schema, parse_config({"data": {}}), labelled=True)
    assert_same(new, table)


def test_sas_and_durations_past_a_day(patients, read, tmp_path, assert_same):
    frame = patients().drop(columns="seen")
    pyreadstat.write_xport(frame, path := tmp_path / "a.xpt")
    np.testing.assert_allclose(read(path).x, read(frame).x, rtol=1e-14)
    stay = pd.DataFrame({"stay": [129_600.0, 21_600.0]})
    pyreadstat.write_sav(stay, path := tmp_path / "a.sav", variable_format={"stay": "TIME8"})
    assert cells(path) == {"stay": ["1.5", "0.25"]}


def test_an_r_data_frame(patients, read, tmp_path, assert_same):
    import rdata

    frame = patients().drop(columns="seen").astype({"town": "category", "id": object})
    frame = frame.astype({"outcome": object, "age": "int32"})
    rdata.write_rds(path := tmp_path / "a.rds", frame)
    assert_same(read(path), read(frame))
    rdata.write_rda(path := tmp_path / "a.RData", {"early": frame[:30], "all": frame})
    with pytest.raises(HeldoutError, match=r"data\.sheet"):
        read(path)
    assert_same(read(path, sheet="all"), read(frame))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_classes_of_r(tmp_path):
    script = """
    d <- data.frame(day = as.Date(c("2024-01-02", NA)), row.names = c("a", "b"),
        at = as.POSIXct(c("2024-01-02 10:00", NA), tz = "Europe/Paris"),
        stay = as.difftime(c(36, NA), units = "hours"))
    d$sex <- structure(c(2, 9), labels = c(m = 1, f = 2), na_values = 9, class = "haven_labelled")
    saveRDS(d, "d.rds", compress = "xz")
    saveRDS(matrix(c(1:3, NA), 2, dimnames = list(c("g1", "g2"), c("s1", "s2"))), "m.rds")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    assert cells(tmp_path / "d.rds") == {
        "row name": ["a", "b"],
        "day": ["2024-01-02T00:00:00", ""],
        "at": ["2024-01-02T09:00:00", ""],
        "stay": ["1.5", ""],
        "sex": ["f", ""],
    }
    turned = {"sample": ["s1", "s2"], "g1": ["1", "3"], "g2": ["2", ""]}
    assert cells(tmp_path / "m.rds", transpose=True) == turned


def counts():
    frame = pd.DataFrame(np.random.default_rng(0).poisson(9, (30, 8))).add_prefix("gene")
    return frame.set_axis([f"s{i}" for i in range(30)]), np.resize(["ill", "well"], 30).tolist()


@pytest.mark.filterwarnings("ignore")
def test_anndata(read, tmp_path, assert_same):
    from anndata import AnnData
    from scipy.sparse import csr_matrix

    frame, outcome = counts()
    # Before 0.13, anndata cannot write the strings of pandas 3.
    with pd.option_context("future.infer_string", False):
        obs = pd.DataFrame({"outcome": outcome}, index=list(frame.index))
        data = AnnData(np.log1p(frame.to_numpy()), obs, pd.DataFrame(index=list(frame.columns)))
        data.layers["counts"] = csr_matrix(frame.to_numpy())
        data.write_h5ad(path := tmp_path / "a.h5ad")
    assert_same(read(path), read(np.log1p(frame).assign(outcome=outcome)))
    table = read(path, sheet="counts")
    assert_same(table, read(frame.assign(outcome=outcome)))
    config = parse_config({"data": {"path": "old.h5ad", "sheet": "counts"}})
    np.testing.assert_array_equal(conform(path, table.schema, config, labelled=False).x, frame)


def test_biom(read, tmp_path, assert_same):
    import biom
    import h5py

    frame, outcome = counts()
    parts = frame.to_numpy().T, list(frame.columns), list(frame.index)
    with h5py.File(path := tmp_path / "a.biom", "w") as file:
        biom.Table(*parts, sample_metadata=[{"outcome": o} for o in outcome]).to_hdf5(file, "test")
    assert_same(read(path), plain := read(frame.assign(outcome=outcome)))
    path.write_text(biom.Table(*parts).to_json("test"))
    sheet = pd.DataFrame({"#SampleID": frame.index, "outcome": outcome})[::-1]
    sheet.to_csv(labels := tmp_path / "map.tsv", sep="\t", index=False)
    assert_same(read(path, labels=str(labels)), plain)


@pytest.mark.parametrize("suffix", ["sav", "dta", "sas7bdat", "rds", "h5ad", "biom", "arff"])
def test_a_damaged_file_and_a_missing_library(suffix, tmp_path, monkeypatch):
    (path := tmp_path / f"a.{suffix}").write_text("a,b\n1,2\n")
    with pytest.raises(HeldoutError, match="cannot be read"):
        cells(path)
    if suffix != "arff":
        monkeypatch.setattr(readers, "find_spec", lambda _: None)
        with pytest.raises(HeldoutError, match=r"pip install 'heldout\[\w+\]'"):
            cells(path)


def test_an_r_file_that_expands_far_is_refused(tmp_path, monkeypatch):
    import rdata

    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1)
    rdata.write_rds(path := tmp_path / "a.rds", np.zeros((50_000, 2)))
    with pytest.raises(HeldoutError, match="100 times its own size"):
        cells(path)


ARFF = """% A trial
@RELATION\t'a trial'
@attribute 'body mass' INTEGER % in kg
@attribute\tscore\treal [0, 10]
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute born DATE
@attribute note string
@attribute class{ok, 'not ok'} % the target
@data
70.5\t1\t"02/01/2024 10:30"\t2001-02-03T04:05:06\t'it\\'s 5%, or so'\tok
% a remark
?, 2e1, ?, ?, plain, 'not ok' % and another
{0 3, 2 ?, 3 ?, 4 "a\\tb"}, {2}
"""


def test_arff_as_weka_reads_it(tmp_path):
    (path := tmp_path / "a.arff").write_text(ARFF)
    assert cells(path) == {
        "body mass": ["70.5", "", "3"],
        "score": ["1", "20", "0"],
        "seen": ["2024-01-02T10:30:00", "", ""],
        "born": ["2001-02-03T04:05:06", "", ""],
        "note": ["it's 5%, or so", "plain", "a\tb"],
        "class": ["ok", "not ok", "ok"],
    }
    for wrong, cause in {
        ("plain,", ""): "line 12 does not have 6",
        ("plain", "'plain"): "line 12 is never closed",
        ("2e1", "many"): "'score' is declared as real",
        ("\tok", "\tfine"): "does not declare the value 'fine'",
    }.items():
        path.write_text(ARFF.replace(*wrong))
        with pytest.raises(HeldoutError, match=cause):
            cells(path)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", None])
def test_typed_cells_keep_their_values(suffix, read, tmp_path):
    steps = np.arange(1, 25)
    source = frame = pd.DataFrame(
        {
            "price": [Decimal(f"{step}.125") for step in steps],
            "stay": pd.Series([timedelta(hours=3 * int(step)) for step in steps], dtype=object),
            "woke": [time(step - 1, 30) for step in steps],
            "typed": [f"{step},5" for step in steps],
            "outcome": ["p", "q"] * 12,
        }
    )
    if suffix == "parquet":
        frame.to_parquet(source := tmp_path / "a.parquet")
    elif suffix:
        import openpyxl

        book = openpyxl.Workbook()
        for row in (list(frame.columns), *frame.itertuples(index=False)):
            book.active.append(row)
        book.save(source := tmp_path / "a.xlsx")
    table = read(source)
    expected = {"price": steps + 0.125, "stay": steps / 8, "woke": (steps - 0.5) / 24}
    for name, numbers in (expected | {"typed": steps + 0.5}).items():
        np.testing.assert_allclose(values(table, name), numbers)


def test_a_nested_column_stops_only_if_it_is_needed(patients, read, tmp_path, assert_same):
    patients().assign(visits=[[1, i] for i in range(60)]).to_parquet(path := tmp_path / "a.parquet")
    assert "visits" in read(path).schema.notes[0]
    assert_same(table := read(path, drop="visits"), read(patients()))
    assert table.schema.notes == ()
    with pytest.raises(HeldoutError, match="nested"):
        read(path, target="visits")
