import gzip

import numpy as np
import pandas as pd
import pytest

from heldout.data import limits
from heldout.errors import HeldoutError


def assert_same(a, b):
    for name in ("x", "y", "row", "key"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
    assert [f.categories for f in a.schema.features] == [f.categories for f in b.schema.features]


def text(frame, **options):
    return frame.to_csv(index=False, **options)


SAVED = {
    "plain": lambda f: text(f).encode(),
    "bom": lambda f: text(f).encode("utf-8-sig"),
    "windows": lambda f: text(f, lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "old mac": lambda f: text(f, lineterminator="\r").encode(),
    "decimal commas": lambda f: text(f, sep=";", decimal=",").encode(),
    "runs of spaces": lambda f: text(f, sep=" ").replace(" ", "  ").replace(",  ", ", ").encode(),
    "title": lambda f: f"Trial 7\n\n{text(f)}".encode(),
    "empty rows": lambda f: (text(f).replace("\n", "\n\n", 3) + ",,,,,\n  \n").encode(),
    "totals": lambda f: f"{text(f)}Total,,1,2,,\n".encode(),
    "units": lambda f: text(f).replace("\n", "\n,,years,mg,,\n", 1).encode(),
    "dashes for units": lambda f: text(f).replace("\n", "\n,,-,-,,\n", 1).encode(),
    "a stray NUL": lambda f: text(f).replace("Zürich", "Zürich\0", 1).encode(),
    "a constant remark": lambda f: text(f.assign(remark="checked")).encode(),
    "header case": lambda f: text(f.rename(columns=lambda name: f" {name.upper()} ")).encode(),
    "day first": lambda f: text(f, date_format="%d/%m/%Y").encode(),
    "month names": lambda f: text(f, date_format="%b %d, %Y").encode(),
    "thousands": lambda f: text(f, float_format="{:,.2f}".format).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_people_save_it(way, patients, read, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(SAVED[way](patients()))
    assert_same(read(path), read(patients()))


def test_other_formats(patients, read, tmp_path):
    frame = patients()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(text(frame).encode()))
    frame.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["a trial"]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Rows", index=False, startrow=2, startcol=1)
    for name in ("a.csv.gz", "a.parquet", "a.xlsx"):
        assert_same(read(tmp_path / name), read(frame))
    with pytest.raises(HeldoutError, match="Did you mean 'Rows'"):
        read(tmp_path / "a.xlsx", sheet="Row")


def test_numbers_are_parsed_exactly(read, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "outcome"])
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    assert_same(read(path), read(frame))


def test_two_files_by_key_or_position(patients, read, tmp_path):
    frame, features, labels = patients(), tmp_path / "x.csv", tmp_path / "y.csv"
    frame.drop(columns="outcome").to_csv(features, index=False)
    frame[["id", "outcome"]].to_csv(labels, index=False)
    assert_same(read(features, labels=str(labels)), read(frame))
    frame[["id", "outcome"]][::-1].to_csv(labels, index=False)
    assert_same(read(features, labels=str(labels), join="id"), read(frame))
    with pytest.raises(HeldoutError, match="differ in row 1"):
        read(features, labels=str(labels))


@pytest.mark.parametrize(
    ("cell", "key", "setting", "value"),
    [("01/02/1970", "day_first", True, 31), ('"1,234"', "decimal", ",", 1.234)],
)
def test_an_ambiguity_names_the_key_that_settles_it(cell, key, setting, value, read, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"a,outcome\n{cell},p\n,q\n")
    with pytest.raises(HeldoutError, match=f"data.{key}"):
        read(path)
    assert np.nanmax(read(path, **{key: setting}).x) == value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,outcome\n", "no rows"),
        ("a,outcome\n1,p\n2,q,3\n4,p\n5,q\n", "Line 3"),
        ("outcome,a,outcome\n1,2,3\n", "2 columns are named"),
    ],
)
def test_a_broken_file_names_its_fault(content, cause, read, tmp_path):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(HeldoutError, match=cause):
        read(path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits(limit, patients, read, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    patients().to_csv(path := tmp_path / "a.csv")
    for source in (path, patients()):
        with pytest.raises(HeldoutError, match="limit of 5"):
            read(source)
