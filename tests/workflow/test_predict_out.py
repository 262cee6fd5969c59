import openpyxl
import pandas as pd
import pytest

from heldout.cli.predict_out import WRITERS, write_predictions, writer_for
from heldout.errors import HeldoutError
from heldout.study.layout import StudyPaths

FRAME = pd.DataFrame(
    {
        "row": [1, 2, 3],
        "prediction": ['naïve, "so"\tsaid', "two\nlines", "007a"],
        "probability_yes": [0.125, 1 / 3, 1e-9],
        "unfamiliar": [True, False, False],
    }
)
READERS = {
    ".csv": pd.read_csv,
    ".txt": pd.read_csv,
    ".tsv": pd.read_table,
    ".xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    ".parquet": pd.read_parquet,
    ".json": pd.read_json,
    ".jsonl": lambda path: pd.read_json(path, lines=True),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_suffix_names_the_format(tmp_path, suffix):
    path = tmp_path / f"v1.2{suffix}"
    path.write_bytes(writer_for(path)(FRAME))
    pd.testing.assert_frame_equal(READERS[suffix.removesuffix(".gz")](path), FRAME)


@pytest.mark.parametrize("name", ["a.xls", "a.csv.zip", "config.yaml"])
def test_other_formats_are_refused(tmp_path, name):
    with pytest.raises(HeldoutError, match=r"\.xlsx"):
        writer_for(tmp_path / name)


def test_labels_stay_text_in_a_spreadsheet(tmp_path):
    labels = ["=1+1", "#N/A", "007"]
    frame, path = pd.DataFrame({"=A2": labels}), tmp_path / "out.XLSX"
    path.write_bytes(writer_for(path)(frame))
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(path).active["A"]]
    assert cells == [(text, "s") for text in ["=A2", *labels]]
    assert WRITERS[".tsv"](frame).startswith(b"'=A2\n'=1+1\n")
    with pytest.raises(HeldoutError, match="control characters"):
        WRITERS[".xlsx"](pd.DataFrame({"prediction": ["\x07"]}))


def test_only_an_unchanged_earlier_output_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out, link, paths = tmp_path / "new/out.csv", tmp_path / "link.csv", StudyPaths()
    link.symlink_to(out)
    for content, path in ((b"1", out), (b"2", out), (b"3", link)):
        write_predictions(content, path, paths)
        assert out.read_bytes() == content
    assert link.is_symlink()
    out.write_bytes(b"3, with my notes")
    (tmp_path / "mine.csv").write_bytes(b"3")
    for path in (out, link, tmp_path / "mine.csv", tmp_path / "new"):
        with pytest.raises(HeldoutError, match="overwrite"):
            write_predictions(b"4", path, paths)
    assert out.read_bytes() == b"3, with my notes"
