import os
from pathlib import Path

import pytest

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", DVC_NO_ANALYTICS="1")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """Public tables that are not ours to ship."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public tables in ../shared/data are absent")
    return folder
