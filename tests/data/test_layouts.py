"""Sheets as laboratories keep them. Each must give the table of the plain frame."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from heldout.config import parse_config
from heldout.data.collect import conform
from heldout.data.readers import read_file
from heldout.errors import HeldoutError


def text(frame, **options):
    return frame.to_csv(index=False, **options)


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (path := tmp_path / name).write_text(content if isinstance(content, str) else text(content))
        return path

    return write


def assay(rows=40, seed=1):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "tube": [f"T-{i}" for i in range(rows)],
            "iron": rng.normal(80, 20, rows).round(1),
            "zinc": rng.gamma(2, 3, rows).round(2),
            "arm": rng.choice(["diet", "usual"], rows),
            "outcome": rng.normal(5, 2, rows).round(2),
        }
    )


def below_header(frame, *rows):
    return text(frame).replace("\n", "\n" + "".join(f"{row}\n" for row in rows), 1)


@pytest.mark.parametrize(
    "rows",
    [
        ["Tube,Iron in serum,Zinc in serum,Which arm?,Score", ",µg/dl,mg/l,,points"],
        ["#q2:types,numeric,numeric,categorical,numeric"],
        ["Probe,Eisen,Zink,Gruppe,Wert", '"{""a"":1}","{""a"":2}","{""a"":3}",{x},{y}', ",,(mg),,"],
    ],
)
def test_more_rows_of_header(rows, read, save, assert_same):
    table = read(path := save("a.csv", below_header(assay(), *rows)))
    assert_same(table, read(assay()))
    assert f"{len(rows)} row(s) below the header" in table.schema.notes[0]
    assert read(path, header_rows=len(rows) + 1).schema.notes == ()


def test_a_second_header_above_categories(read, save, assert_same):
    frame = assay()[["arm"]].assign(outcome=["no", "yes"] * 20, smokes=["a", "b", "c", "a"] * 10)
    path = save("a.csv", below_header(frame, "Which arm?,Did it work?,Do you smoke?"))
    assert_same(read(path), read(frame))


def summaries(frame, **named):
    numbers = frame.select_dtypes("number")
    rows = pd.DataFrame([numbers.agg(how).round(2) for how in named.values()])
    return rows.assign(**{frame.columns[0]: list(named)}).reindex(columns=frame.columns)


@pytest.mark.parametrize("names", ["codes", "words", "numbers"])
@pytest.mark.parametrize(
    "statistics",
    [
        {"Mittelwert": "mean"},
        {"": "sum"},
        {"lowest": "min", "highest": "max", "moyenne": "mean", "écart": "std", "n": "count"},
        {"avg": "mean", "s.e.": "sem", "skew": "skew"},
    ],
)
def test_summaries_by_any_name(names, statistics, read, save, assert_same):
    frame = assay()
    words = ["".join(chr(97 + i // 5**k % 5) for k in range(3)) for i in range(40)]
    frame["tube"] = {"codes": frame["tube"], "words": words, "numbers": range(1, 41)}[names]
    path = save("a.csv", text(frame) + "\n" + text(summaries(frame, **statistics), header=False))
    assert_same(read(path), read(frame))


def test_summaries_from_before_a_correction(read, save, assert_same):
    rows = text(summaries(frame := assay(), average="mean", spread="std"), header=False)
    frame.loc[5, "iron"] += 100
    assert_same(read(save("a.csv", text(frame) + rows)), read(frame))


def test_gaps_sorted_to_the_end_make_no_summaries(read, save):
    ticks = np.resize([[0, 0, 0], [1, 1, 1], [0, 1, 0]], (40, 3))
    names = ["".join(chr(97 + i // 5**k % 5) for k in range(3)) for i in range(40)]
    frame = pd.DataFrame(ticks, columns=["a", "b", "outcome"]).assign(name=names)
    assert len(read(save("a.csv", frame.assign(age=[*[1, 0] * 16, *[None] * 8])))) == 40


def test_means_of_classes_and_remarks(read, save, assert_same):
    frame = assay()
    means = frame.groupby("arm").mean(numeric_only=True).round(3).reset_index().assign(tube="mean")
    rows = f"By arm:\n{text(means[frame.columns], header=False)}* measured twice\n"
    table = read(path := save("a.csv", text(frame) + rows))
    assert_same(table, read(frame))
    assert "4 row(s) below the data" in table.schema.notes[0]
    assert len(read(path, footer_rows=5)) == 39


def test_summaries_above_the_data_and_repeated_headers(read, save, assert_same):
    frame = assay()
    top = text(summaries(frame, mean="mean", sd="std"), header=False).splitlines()
    assert_same(read(save("a.csv", below_header(frame, *top))), read(frame))
    assert_same(read(save("a.csv", text(frame[:25]) + text(frame[25:]))), read(frame))


def test_samples_are_never_passed_over(save):
    """Sorted, sparse, coarse and unnamed tables, whose end rows are extreme or typical."""
    config = parse_config({"data": {"target": "outcome"}}).data
    for seed in range(60):
        rng = np.random.default_rng(seed)
        rows, width = rng.integers(8, 120), rng.integers(1, 9)
        x = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, width)) * rng.choice([0.1, 1])
        x = [x.round(2), (x > 1) * 1, (x + 3).round().clip(1, 5), (x * 4).round()][seed % 4]
        frame = pd.DataFrame(x).add_prefix("x").assign(outcome=x[:, 0])
        if seed % 3:
            frame["kind"] = np.array(list("abcdefgh"))[rng.geometric(0.5, rows).clip(0, 7)]
            frame["place"] = frame["kind"] + "land"
        frame = frame.sort_values(frame.columns[-1], ascending=bool(seed % 2))
        assert len(read_file(save("a.csv", frame), config, ["outcome"])) == rows


@pytest.mark.parametrize("separator", ["\t", ";", "|"])
@pytest.mark.parametrize("width", [1, 60])
def test_spaces_and_commas_in_cells(separator, width, read, save, assert_same):
    values = np.random.default_rng(width).gamma(0.3, size=(30, width)).round(3)
    frame = pd.DataFrame(values).add_prefix("share_of_taxon_").assign(outcome=range(30, 60))
    frame.insert(0, "mouse name", [f"Cage mouse {i}" for i in range(30)])
    for decimal in ".,":
        saved = text(frame, sep=separator, decimal=decimal, float_format="%g")
        assert_same(read(save("a.txt", saved)), read(frame))


def test_a_very_long_cell(read, save, assert_same):
    frame = assay().assign(sequence=["ACGT" * 100_000, *("A" * i for i in range(1, 40))])
    assert_same(read(save("a.csv", frame)), read(frame))


def test_merged_cells_and_a_hidden_sheet(read, tmp_path, assert_same):
    frame = assay().assign(arm=np.repeat(["diet", "usual"], 20))
    book = openpyxl.Workbook()
    book.active.append(["Trial"])
    book.active.append(["tube", "Serum", None, "arm", "outcome"])
    book.active.append([None, "iron", "zinc"])
    for row in frame.itertuples(index=False):
        book.active.append(row)
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:D3", "E2:E3", "D4:D23", "D24:D43"):
        book.active.merge_cells(cells)
    hidden = book.create_sheet("Old")
    for row in (["dose", "outcome"], [1, 2], [2, 3], [4, 9]):
        hidden.append(row)
    hidden.sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    assert_same(read(path), read(frame))
    assert len(read(path, sheet="Old", task="regression")) == 3


def counts(names):
    values = np.random.default_rng(2).poisson(40, (len(names), 70))
    frame = pd.DataFrame(values, index=pd.Index(names, name="sample")).add_prefix("otu")
    return frame.assign(outcome=np.resize(["ill", "well", "well"], len(names)))


def matrix(frame):
    return frame.T.rename_axis("#OTU ID").rename_axis(columns=None).reset_index()


@pytest.mark.parametrize("ids", ["text", "numbers", "respelt by R"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_samples_in_columns_with_a_sheet(ids, suffix, read, save, tmp_path, assert_same):
    frame = counts([500 + 3 * i if ids == "numbers" else f"{i}-gut" for i in range(24)])
    wide = matrix(frame.drop(columns="outcome")).assign(taxonomy="k__Bacteria; p__Firmicutes")
    if ids == "respelt by R":
        wide.columns = [f"X{c.replace('-', '.')}" if "-" in c else c for c in wide.columns]
    path = tmp_path / f"a.{suffix}"
    getattr(wide.rename(columns=str), f"to_{suffix}")(path, index=False)
    sheet = save("sheet.csv", frame[["outcome"]][::-1].rename_axis("Run").reset_index())
    plain = read(frame.reset_index(), drop="sample")
    for settings in ({}, {"join": "Run"}, {"transpose": True}):
        table = read(path, labels=str(sheet), drop="Run", **settings)
        np.testing.assert_array_equal(table.x[table.row.argsort()], plain.x[plain.row.argsort()])
        np.testing.assert_array_equal(table.y[table.row.argsort()], plain.y[plain.row.argsort()])
    new = conform(path, plain.schema, parse_config({"data": {}}), labelled=False)
    np.testing.assert_array_equal(new.x, frame.drop(columns="outcome"))


@pytest.mark.parametrize("place", [0, 1, 70])
def test_the_target_as_a_row_of_the_matrix(place, read, save, assert_same):
    frame = counts([f"s{i}" for i in range(24)])
    frame.insert(max(place - 1, 0) + (place == 70), "outcome", frame.pop("outcome"))
    path = save("a.tsv", text(matrix(frame), sep="\t", header=place > 0))
    assert_same(read(path), read(frame.reset_index()))


@pytest.mark.parametrize("top", ["", "#1.2\n70,24\n"])
def test_features_that_are_named_by_numbers(top, read, save):
    frame = counts([f"s{i}" for i in range(24)])
    frame.columns = [*(f"{400 + i / 2}" for i in range(70)), "outcome"]
    plain, sheet = read(frame.reset_index()), save("b.csv", frame[["outcome"]].reset_index())
    apart = save("a.csv", top + text(matrix(frame.drop(columns="outcome"))))
    within = save("c.csv", top + text(matrix(frame[["outcome", *frame.columns[:-1]]])))
    for table in (read(apart, labels=str(sheet)), read(within)):
        assert table.schema.features == plain.schema.features
        np.testing.assert_array_equal(table.x, plain.x)


def test_a_matrix_without_shared_names_asks(read, save, assert_same):
    frame = counts([f"s{i}" for i in range(24)])
    path = save("a.csv", matrix(frame.drop(columns="outcome")))
    sheet = str(save("b.csv", frame[["outcome"]]))
    with pytest.raises(HeldoutError, match=r"data\.transpose"):
        read(path, labels=sheet)
    assert_same(read(path, labels=sheet, transpose=True), read(frame.reset_index()))


@pytest.fixture
def pair(read, save):
    def table(frame, ids, order=slice(None, None, -1), **settings):
        labels = pd.DataFrame({"Barcode": ids, "outcome": frame["outcome"]})[order]
        path = save("x.csv", frame.drop(columns="outcome"))
        return read(path, labels=str(save("y.csv", labels)), **settings)

    return table


def test_files_are_paired_by_their_identifiers(pair, read, assert_same):
    frame = assay()
    assert pair(frame, frame["tube"], slice(None)).schema.notes == ()
    table = pair(frame, frame["tube"])
    assert_same(table, read(frame))
    assert "'tube' and 'Barcode'" in table.schema.notes[0]
    assert_same(pair(frame, frame["tube"].str.lower()), read(frame))
    assert_same(pair(frame, frame["tube"], slice(30)), read(frame[:30]))
    assert_same(pair(frame, frame["tube"], join=["tube", "Barcode"]), read(frame))
    reverse = frame.assign(outcome=frame["outcome"].to_numpy()[::-1])
    assert_same(pair(frame, frame["tube"], join=False), read(reverse))


@pytest.mark.parametrize(
    ("left", "right", "remedy"),
    [
        (range(100, 140), range(100, 140), r"data.join: \['tube', 'Barcode'\]"),
        ([f"T{i}" for i in range(40)], [f"run_{i:03}.bam" for i in range(40)], "spell them alike"),
        ([f"P{i // 4}" for i in range(40)], [f"P{i // 4}" for i in range(40)], "in one order"),
    ],
)
def test_positions_are_not_trusted_against_identifiers(left, right, remedy, pair):
    with pytest.raises(HeldoutError, match=remedy):
        pair(assay().assign(tube=left), right)
