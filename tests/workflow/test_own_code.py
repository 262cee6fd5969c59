"""What a user's own code depends on: its imports, the files that it reads, and libraries."""

import os
import sys
from importlib.metadata import version

import pytest

from heldout.study.layout import StudyPaths
from heldout.study.own_code import code_identity, code_named_in, code_used_by
from heldout.study.reads import changed_reads
from heldout.study.requirements import PINS, pin_libraries, write_pins

PATHS, NAMED = StudyPaths(), {"estimator": "mine.fit"}
JOB = """\
import sys
from importlib import import_module
from heldout.study.layout import StudyPaths
from heldout.study.reads import recording_reads
from heldout.study.store import producing
paths = StudyPaths()
with producing(paths.work / "refit" / sys.argv[1], paths) as out, recording_reads(out, paths):
    (out / "model").write_text(open("table.csv").read() + str(import_module("mine").fit()))
"""
ESTIMATOR = """\
from sklearn.dummy import DummyClassifier
import numpy as np
class Mine(DummyClassifier):
    def predict(self, X):
        import helper, theirs
        with open("cut" + ".txt") as file:
            cut = float(file.read()) + helper.SHIFT + theirs.SHIFT
        return (np.asarray(X)[:, 1] > cut).astype(int)
    def predict_proba(self, X):
        return np.eye(2)[self.predict(X)]
"""


@pytest.fixture
def write(folder, monkeypatch):
    monkeypatch.chdir(folder.path)

    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())

    return write


@pytest.fixture
def run_job(folder, write):
    write({"job": JOB, "table.csv": "x"})
    return lambda number: folder.sh(f"{sys.executable} job {number:016x}")


def install(packages, release):
    for old in packages.glob("*.dist-info"):
        old.rename(packages / f"their_tools-{release}.dist-info")
    (info := packages / f"their_tools-{release}.dist-info").mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Name: their-tools\nVersion: {release}\n")
    (info / "top_level.txt").write_text("theirs\n")
    (packages / "theirs.py").write_text(f"SHIFT = {release - 1:.{release}f}")


def test_imports_are_followed_wherever_they_stand_and_nothing_else_counts(write):
    used = {
        "mine.py": "import os\ndef fit():\n    from lab.models import net\n    import xgboost\n",
        "lab/__init__.py": "",
        "lab/models/net.py": "from ..maths import f\nfrom . import layers\nimport absent",
        "lab/models/layers.py": "import importlib\nimportlib.import_module('late')",
        "lab/maths.py": "import mine, sklearn",
        "late.py": "not python",
    }
    write(used | {"plot.py": "import scipy", "lab/notes.py": ""})
    files, libraries = before = code_named_in(NAMED, PATHS)
    assert sorted(files) == sorted(used)
    assert list(libraries) == ["xgboost"]
    assert libraries["xgboost"] == pytest.importorskip("xgboost").__version__
    identity = code_identity(NAMED, PATHS)
    write({name: text.replace("\n", "\r\n") for name, text in used.items()} | {"plot.py": "1"})
    assert (code_named_in(NAMED, PATHS), code_identity(NAMED, PATHS)) == (before, identity)
    write({"lab/maths.py": "import mine"})
    assert code_identity(NAMED, PATHS) != identity
    assert code_identity({"estimator": "xgboost.XGBClassifier", "path": "a.csv"}, PATHS) == ""


@pytest.mark.parametrize(
    ("reading", "file"),
    [
        ("open('w' + '.txt').read()", "w.txt"),
        ("(pathlib.Path(__file__).parent / f'sub/{1}.txt').read_text()", "sub/1.txt"),
        ("importlib.import_module('plug' + 'in')", "plugin.py"),
        ("os.system('cat ' + os.path.join('sub', 'w.bin'))", "sub/w.bin"),
        ("os.listdir('s' + 'ub')", "sub/new.txt"),
    ],
)
def test_a_file_that_is_read_changes_the_key_only_when_it_changes(write, run_job, reading, file):
    log = "open('fits.log', 'a').write('x'), open('fits.log').read()"
    write({"mine.py": f"import importlib, os, pathlib\ndef fit():\n    return {reading}, {log}"})
    write({"sub/old.txt": ""} if "listdir" in reading else {file: "1\n"})
    first = code_named_in(NAMED, PATHS)
    run_job(1)
    identity = code_identity(NAMED, PATHS)
    assert len(code_used_by(NAMED, PATHS)[0]) == 2
    write({"table.csv": "y", "fits.log": ""} | ({} if "listdir" in reading else {file: "1\r\n"}))
    assert (code_named_in(NAMED, PATHS), changed_reads(PATHS)) == (first, {})
    assert code_identity(NAMED, PATHS) == identity

    write({file: "22\n"})
    second, changed = code_named_in(NAMED, PATHS), changed_reads(PATHS)
    assert second != first and changed
    assert code_identity(NAMED, PATHS) != identity
    run_job(2)
    (PATHS.work / f"refit/{1:016x}/manifest.json").unlink()  # A clone gets only the latest jobs.
    assert (code_named_in(NAMED, PATHS), changed_reads(PATHS)) == (second, changed)


def test_libraries_that_were_used_are_pinned_once_and_only_in_heldouts_file(write):
    write_pins()
    assert f"\nscikit-learn=={version('scikit-learn')}\n" in PINS.read_text()
    pin_libraries(["numpy", "xgboost", "lightgbm"])
    pinned = PINS.read_text()
    assert "\nxgboost" in pinned and f"\nlightgbm=={version('lightgbm')}\n" in pinned
    pin_libraries(["xgboost", "lightgbm"])
    assert PINS.read_text() == pinned and pinned.count("\nnumpy==") == 1
    PINS.write_text("mine")
    pin_libraries(["xgboost"])
    assert PINS.read_text() == "mine"


@pytest.mark.slow
def test_no_score_or_prediction_outlives_a_change_to_what_the_estimator_uses(fresh, tmp_path):
    install(packages := tmp_path / "packages", 1)
    env = {"PYTHONPATH": os.pathsep.join([str(packages), os.environ.get("PYTHONPATH", "")])}
    for name, text in {"mine.py": ESTIMATOR, "helper.py": "SHIFT = 0\n", "cut.txt": "0\n"}.items():
        (fresh / name).write_text(text)
    fresh.configure(algorithms={"mine": {"estimator": "mine.Mine"}})
    fresh.run(env=env)
    assert '"theirs": "1"' in (fresh / "results/provenance.json").read_text()
    assert "\ntheir-tools==1\n" in (fresh / "config/requirements.txt").read_text()
    (fresh / "plot.py").write_text("unrelated")
    for name in ("mine.py", "helper.py", "cut.txt"):
        (fresh / name).write_bytes((fresh / name).read_bytes().replace(b"\n", b"\r\n"))
    assert fresh.run(env=env) == []
    changes = [
        ("helper.py", lambda: (fresh / "helper.py").write_text("SHIFT = -0.5"), 2),
        ("cut.txt", lambda: (fresh / "cut.txt").write_text("-0.5"), 3),
        ("theirs (1 then, 2 now)", lambda: install(packages, 2), 3),
    ]
    for named, change, looks in changes:
        before = fresh.numbers["predictions.csv"]
        change()
        assert named in fresh.sh("heldout predict data/patients.csv --out p.csv", code=1, env=env)
        fresh.run(env=env)
        assert fresh.numbers["predictions.csv"] != before
        assert fresh.summary["looks"] == looks
    assert fresh.run("heldout run && heldout predict data/patients.csv --out p.csv", env=env) == []
