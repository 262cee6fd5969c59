import bz2
import gzip
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from heldout.data import limits
from heldout.errors import HeldoutError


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
def test_text_as_people_save_it(way, patients, read, tmp_path, assert_same):
    (path := tmp_path / "a.csv").write_bytes(SAVED[way](patients()))
    assert_same(read(path), read(patients()))


def test_other_formats(patients, read, tmp_path, assert_same):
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


def test_numbers_are_parsed_exactly(read, tmp_path, assert_same):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "outcome"])
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    assert_same(read(path), read(frame))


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


HEADS = {
    "csv": b"a,outcome\n1,p\n2,q\n",
    "arff": b"@relation r\n@attribute a numeric\n@attribute outcome {p,q}\n@data\n1,p\n",
}


@pytest.mark.parametrize("codec", ["gz", "bz2", "zst"])
@pytest.mark.parametrize("form", HEADS)
@pytest.mark.parametrize(
    ("filling", "cause"),
    [
        (b"1", "Line [46] is longer than the limit of 16 MB"),
        (b"\n", "limit of 10,000,000 lines"),
        (b" \r", "limit of 10,000,000 lines"),
    ],
)
def test_gigabytes_in_a_small_file_are_refused(codec, form, filling, cause, read, tmp_path):
    (path := tmp_path / f"a.{form}.{codec}").write_bytes(
        compressed(HEADS[form], codec) + compressed(filling * 10**6, codec) * 5_000
    )
    with pytest.raises(HeldoutError, match=cause):
        read(path)


def compressed(content, codec):
    """These formats allow pieces to be joined, so a huge file is quick to make."""
    zst = partial(pa.compress, codec="zstd", asbytes=True)
    return {"gz": gzip.compress, "bz2": bz2.compress, "zst": zst}[codec](content)


def test_many_long_blank_lines_are_refused(read, tmp_path):
    line = compressed(b" " * 10**6 + b"\n", "zst")
    (path := tmp_path / "a.csv.zst").write_bytes(compressed(HEADS["csv"], "zst") + line * 5_000)
    with pytest.raises(HeldoutError, match="limit of 250 MB and 100 times"):
        read(path)


def test_a_line_of_separators_is_refused(read, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(HEADS["csv"] * 50 + b"," * 10**6)
    with pytest.raises(HeldoutError, match="limit of 100,000 columns"):
        read(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_only_a_file_that_expands_far_is_refused(
    suffix, patients, read, tmp_path, monkeypatch, assert_same
):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1)
    path = tmp_path / f"a.{suffix}"
    save = {
        "xlsx": lambda frame: frame.to_excel(path, index=False),
        "parquet": lambda frame: frame.to_parquet(path, compression="zstd"),
    }[suffix]
    save(patients())
    assert_same(read(path), read(patients()))
    save(patients().assign(town=lambda frame: frame["id"] + "x" * 30_000))
    with pytest.raises(HeldoutError, match="100 times its own size"):
        read(path)


def test_a_reader_named_in_the_config(patients, read, tmp_path, assert_same):
    frame = patients().drop(columns="seen")
    frame.to_json(path := tmp_path / "a.json")
    with pytest.raises(HeldoutError, match=r"data\.reader"):
        read(path)
    assert_same(read(path, reader="pandas.read_json"), read(frame))
    frame.to_parquet(other := tmp_path / "a.bin")
    assert_same(read(other, reader="parquet"), read(frame))
    for reader, cause in {
        "parqet": "Did you mean 'parquet'",
        "pandas.read_nothing": "cannot be loaded",
        "pandas.read_parquet": "`data.reader` failed",
        "os.path.getsize": "must be a pandas DataFrame",
    }.items():
        with pytest.raises(HeldoutError, match=cause):
            read(path, reader=reader)
