from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.table import Feature
from heldout.protocol.novelty import FALSE_ALARMS, unfamiliar
from heldout.stats.units import Units


def test_rows_like_the_known_are_rarely_marked_and_far_ones_always(make_table):
    table = make_table(rows=3000)
    known, new = table.take(np.arange(1000)), table.take(np.arange(1000, 3000))
    assert unfamiliar(known, new).mean() == pytest.approx(FALSE_ALARMS, abs=0.025)
    assert unfamiliar(known, replace(new, x=new.x + np.array([40, 0, 0, 0, 0]))).all()
    assert not unfamiliar(known, known).any()


def test_very_many_columns_raise_no_more_alarms(make_table):
    table = make_table(rows=300, columns=10_000)
    assert unfamiliar(table.take(np.arange(100)), table.take(np.arange(100, 300))).mean() < 0.15


def test_new_subjects_are_judged_by_the_distance_between_subjects(make_table):
    rng = np.random.default_rng(0)
    x = np.tile(rng.normal(size=(400, 5)), (3, 1)) + rng.normal(size=(1200, 5)) / 100
    table, is_new = make_table(rows=1200, x=x, groups=400), np.arange(1200) % 400 < 200
    assert unfamiliar(table.take(~is_new), table.take(is_new)).mean() < 0.12


def test_an_unseen_category_is_marked_but_a_later_date_is_not(make_table):
    features = (Feature("c", "category", ("a", "b", "c")), Feature("day", "date"))
    x = np.column_stack([np.arange(120) % 2, np.arange(120.0)])
    known = make_table(x=x, features=features)
    new = replace(known.take(np.arange(3)), x=np.array([[0, 900.0], [2, 5], [3, 5]]))
    assert unfamiliar(known, new).tolist() == [False, True, True]


def test_a_species_kept_out_of_training(make_table, shared):
    """Each species in turn is new; a quarter of the other strains stand for the known ones."""
    x = pd.read_csv(shared / "micromass/pure_spectra_matrix.csv", sep=";", header=None).to_numpy(
        float
    )
    names = pd.read_csv(shared / "micromass/pure_spectra_metadata.csv", sep=";")
    strain = pd.factorize(names.Strain)[0].astype(np.uint64)
    table = replace(make_table(rows=len(x), x=x), units=Units("group", strain))
    new, known = [], []
    for turn, species in enumerate(sorted(set(names.Species))):
        is_new = (names.Species == species).to_numpy()
        held = is_new | (strain % 4 == turn % 4)
        marked = unfamiliar(table.take(~held), table.take(held))
        new.append(marked[is_new[held]].mean())
        known.append(marked[~is_new[held]].mean())
    print(f"marked: {np.mean(new):.0%} of a new species' rows, {np.mean(known):.0%} of known ones'")
    assert np.mean(known) < 0.1
    assert np.mean(new) > 3 * np.mean(known)


def test_every_common_pattern_of_a_long_table_is_familiar():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(["p", "q"], 60_000) for name in "abcy"})
    table = collect(parse_config({"data": {"target": "y"}}), frame)
    assert not unfamiliar(table, table.take(np.arange(0, len(table), 300))).any()
