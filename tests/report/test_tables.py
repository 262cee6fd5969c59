import csv
import shutil
import subprocess
from io import StringIO

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from heldout.display.blocks import Listing
from heldout.report.tables import to_csv, to_latex, to_markdown

SIGNS = r"a_b $x$ 5% #1 {&} ~^\input <i> *b* `c` [d](e) |"


def cells(frame):
    return list(csv.reader(StringIO(to_csv(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-A1"])
def test_no_cell_is_a_formula(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text, "plain", None], dtype=dtype), "n": [1, 2, 3]})
    assert [row[0] for row in cells(frame)] == [f"'{text}", f"'{text}", "plain", ""]
    assert frame.iloc[0, 0] == text


@pytest.mark.parametrize(
    "text", ["-1", "+", "-", "++", "+1.5", "-1e-3", "a=b", 'é, "再"\n', "a\r=1"]
)
def test_other_text_comes_back_as_typed(text):
    assert cells(pd.DataFrame({"label": [text]})) == [["label"], [text]]


def test_numbers_stay_numbers_and_lines_end_in_lf():
    frame = pd.DataFrame({"x": [-1.5, -2e-20], "mixed": [-3, "=a"]})
    assert to_csv(frame) == b"x,mixed\n-1.5,-3\n-2e-20,'=a\n"


def test_markdown_shows_what_was_typed():
    table = to_markdown(Listing("Title", ["Name", "n"], [[SIGNS, "two\nlines"]]))
    tokens = MarkdownIt().enable("table").parse(table.decode())
    inline = [child for token in tokens for child in token.children or []]
    assert [child.content for child in inline] == ["Name", "n", SIGNS, "two lines"]


def test_latex_escapes_its_signs():
    source = to_latex(Listing("T", ["Name"], [[r"[5% $a_b$ & \x]"]])).decode()
    assert r"{[}5\% \$a\_b\$ \& \textbackslash{}x{]} \\" in source


def test_latex_compiles_and_fits_the_page(reports, tmp_path):
    if not shutil.which("pdflatex") or subprocess.call(["kpsewhich", "booktabs.sty"]):
        pytest.skip("pdflatex with booktabs is not installed")
    tables = [reports(name).files["tables/main.tex"] for name in ("binary", "awkward", "series")]
    tables.append(to_latex(Listing(SIGNS, ["Name"], [["[first]"], ["*second"], [SIGNS]])))
    start = rb"\documentclass{article}\usepackage{booktabs,tabularx}\textwidth=16cm\begin{document}"
    (tmp_path / "main.tex").write_bytes(b"\n".join([start, *tables, rb"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-draftmode", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout
