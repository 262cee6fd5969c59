import numpy as np
import pandas as pd
import pytest

from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.conform import conform
from heldout.data.frames import UNSEEN, feature_frame
from heldout.errors import HeldoutError

ROWS = pd.DataFrame(
    {
        "dna": ["ACG", "TTT", None, "GGA"],
        "wait": ["1:30", "0:05", "NA", "2:00"],
        "ward": ["a", "b", "a", None],
        "grade": ["severe", "mild", "moderate", "mild"],
    }
)


@pytest.fixture
def config(monkeypatch, request):
    monkeypatch.syspath_prepend(request.config.rootpath / "tests")
    types = {"dna": "own_extensions.BASES", "wait": "own_extensions:DURATION", "ward": "category"}
    data = {"target": "grade", "task": "own_extensions.GRADED", "types": types}
    return parse_config({"data": data})


def features(table):
    frame = feature_frame(table.x, table.schema.features).iloc[np.argsort(table.row)]
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def test_own_kinds_and_task_read_the_table(config):
    table = collect(config, ROWS)
    assert table.y[np.argsort(table.row)].tolist() == [2, 0, 1, 0]
    assert features(table) == {
        "dna": ["ACG", "TTT", None, "GGA"],
        "wait": [90, 5, None, 120],
        "ward": ["a", "b", "a", None],
    }


def test_new_rows_keep_new_text_but_not_new_categories(config):
    schema = collect(config, ROWS).schema
    new = pd.DataFrame({"dna": ["CCC", "TTT"], "wait": ["0:01", ""], "ward": ["c", "b"]})
    assert features(conform(new, schema, config, labelled=False)) == {
        "dna": ["CCC", "TTT"],
        "wait": [1, None],
        "ward": [UNSEEN, "b"],
    }
    with pytest.raises(HeldoutError, match="should hold duration values, but has 'soon' in row 1"):
        conform(new.assign(wait="soon"), schema, config, labelled=False)
