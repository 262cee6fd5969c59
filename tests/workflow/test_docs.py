"""What the manual shows is run as typed."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_config_page_is_current():
    page = runpy.run_path(str(ROOT / "scripts/config_reference.py"))["page"]()
    assert (ROOT / "docs/config.md").read_text() == page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_python_example():
    names = {}
    exec(blocks("docs/commands.md", "python")[0], names)
    summary = names["result"].summary
    assert (summary["chosen"], summary["beats_baseline"]) == ("knn", True)


@pytest.mark.slow
def test_the_tutorial(folder):
    (folder / "steps.sh").write_text("".join(blocks("docs/tutorial.md", "sh")))
    assert "The results hold." in folder.sh("sh -e steps.sh")
    assert (folder / "trial/results/replications/second_site.json").exists()


@pytest.mark.slow
def test_the_readme_from_a_fresh_clone(folder, made_up):
    example, own = blocks("README.md", "sh")[:2]
    folder.sh(f"git clone -q {ROOT} heldout")
    made_up().to_csv(folder / "heldout/patients.csv", index=False)
    steps = [line for line in (example + own).splitlines() if not line.startswith("make test")]
    (folder / "steps.sh").write_text("\n".join(["cd heldout", *steps, "snakemake && dvc repro"]))
    assert folder.sh("sh -e steps.sh").count("Report: ") == 3


@pytest.mark.slow
def test_the_notebook(folder):
    folder.sh(f"cp {ROOT}/docs/example.ipynb . && jupyter execute --inplace example.ipynb")
    assert "auroc" in (folder / "example.ipynb").read_text().split('"outputs"', 2)[2]
