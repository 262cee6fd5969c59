"""Installed away from the checkout, as users get it."""

import sys

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_heldout_makes_and_runs_a_study(folder, made_up, request, source):
    root = request.config.rootpath
    if source == "wheel":
        folder.sh(f"uv build --quiet --wheel --out-dir . {root}")
    package = "heldout-*.whl" if source == "wheel" else f"git+file://{root}"
    folder.sh(f"uv venv --quiet --python {sys.executable} env")
    folder.sh(f"uv pip install --quiet --python env -c {root}/requirements.lock {package}")
    made_up().to_csv(folder / "t.csv", index=False)
    folder.sh(""". env/bin/activate && unset PYTHONPATH &&
        heldout init study --data t.csv --target outcome --run && cd study && snakemake && dvc repro
    """)
    assert "<svg" in (folder / "study/results/report.html").read_text()
    pins = (folder / "study/config/requirements.txt").read_text()
    assert "scikit-learn==" in pins
    assert ("heldout @ git+" in pins) == (source == "git")
