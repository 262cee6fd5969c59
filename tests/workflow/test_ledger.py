import pandas as pd
import pytest

from heldout.config import read_config


@pytest.mark.slow
def test_exploring_opens_no_test_rows(fresh):
    assert "evaluate" not in fresh.run("heldout run --until select")
    assert "holdout auroc" in fresh.output
    fresh.configure(seed=2)
    assert "evaluate" not in fresh.run("snakemake explore")
    assert "holdout auroc" in fresh.output
    assert not (fresh / "ledger").exists()
    assert not (fresh / "results").exists()


@pytest.mark.slow
def test_looks_correct_the_verdict_but_no_score(finished, original):
    finished.run("snakemake --config seed=2")
    finished.sh("rm -r ledger")  # Git's own folder has a copy.
    finished.run()
    assert finished.numbers == original.numbers
    assert finished.summary["looks"] == 2
    assert finished.summary["p_adjusted"] == pytest.approx(2 * original.summary["p_adjusted"])
    assert "Looks at test rows: 2" in finished.sh("heldout history")


def test_a_slightly_edited_table_is_the_same_data(finished):
    table = pd.read_csv(finished / "data/patients.csv")
    table.iloc[5:].assign(more=table.age**2).to_csv(finished / "data/patients.csv", index=False)
    finished.run()
    assert finished.summary["looks"] == 2


def test_reading_a_column_another_way_is_a_new_look(finished):
    data = read_config(finished / "config/config.yaml")["data"]
    finished.configure(data=data | {"types": {"age": "category"}})
    finished.run()
    assert finished.summary["looks"] == 2


def test_a_damaged_entry_is_not_passed_over(finished):
    next((finished / "ledger").iterdir()).write_text("{")
    assert "damaged" in finished.sh("heldout run", code=1)
