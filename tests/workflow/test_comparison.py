"""What `verify` makes of another machine's slightly different numbers."""

import numpy as np
import pytest

from heldout.study.codec import save
from heldout.study.comparison import Match, compare_job
from heldout.study.index import Published
from heldout.study.layout import StudyPaths
from heldout.study.store import producing

WRITERS = {
    "scores.csv": lambda path, score: path.write_text(f"name,score\nknn,{score!r}\n"),
    "scores.json": lambda path, score: path.write_text(f'{{"knn": [{score!r}, null]}}'),
    "scores.npz": lambda path, score: save(path, {"knn": np.array([score, np.nan])}),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("error", "match"), [(0, Match.IDENTICAL), (1e-12, Match.ROUNDING), (1e-4, Match.DIFFERENT)]
)
def test_rounding_is_told_from_a_real_difference(tmp_path, monkeypatch, name, error, match):
    monkeypatch.chdir(tmp_path)
    paths = StudyPaths()
    entry, again = Published("bootstrap", "", "bootstrap-0", {}), tmp_path / "again"
    for folder, score in ((paths.store / entry.name, 0.8), (again, 0.8 + error)):
        with producing(folder, paths) as out:
            WRITERS[name](out / name, score)
    assert compare_job(entry, again, paths) == (match, name)
