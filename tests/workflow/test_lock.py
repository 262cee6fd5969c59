import subprocess
import sys

import pytest

HOLDER = """\
import errno, fcntl, os, sys
from heldout.study.layout import StudyPaths
from heldout.study.lock import lock_study
def unsupported(*_):
    raise OSError(getattr(errno, sys.argv[1]), "no locks on this file system")
if sys.argv[1]:
    fcntl.lockf = fcntl.flock = unsupported
try:
    lock_study(StudyPaths())
    lock_study(StudyPaths())
except Exception as error:
    sys.exit(print(error, flush=True))
print("locked", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("error", ["", "ENOSYS", "ENOLCK"])
def test_the_lock_turns_away_a_second_run_and_ends_with_its_process(tmp_path, error):
    command = [sys.executable, "-c", HOLDER, error]
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as first:
        assert first.stdout.readline() == "locked\n"
        assert "in progress" in subprocess.run(command, input="", **options).stdout
        first.kill()
    assert subprocess.run(command, input="", **options).stdout == "locked\n"
